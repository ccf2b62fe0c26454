// Whether a field's text still says what was confirmed, after the page has rewritten it.

import { amountOf, amountsIn } from '../widget/fill/amounts.js';
import { letters } from '../widget/fill/compare.js';

/** A page may dress a value, complete it or mask it. It may not drop a part, or change an amount's worth.
 * @param {string} confirmed @param {string} now */
export function stillMeans(confirmed, now) {
  if (/[•*●]{3}/.test(now)) return true;
  const amount = /^0\d|^\+/.test(confirmed.trim()) ? undefined : amountOf(confirmed);
  if (amount !== undefined && amountsIn(now).length) return amountsIn(now).includes(amount);
  return letters(confirmed) ? letters(now).includes(letters(confirmed)) : now.includes(confirmed.trim());
}
