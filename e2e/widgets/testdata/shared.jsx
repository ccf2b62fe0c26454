// What the React widgets share.
import { useState } from 'react';

export const FRUITS = ['Apple', 'Banana', 'Cherry', 'Grape', 'Grapefruit'];
export const OPTIONS = FRUITS.map((f) => ({ value: f, label: f }));

/** State that the test can read through window.state(). */
export const reported = (init) => {
  const [value, set] = useState(init);
  window.state = () => value;
  return [value, set];
};

export const Labelled = ({ children }) => (
  <>
    <label htmlFor="x" id="l">
      Field
    </label>{' '}
    {children}
  </>
);
