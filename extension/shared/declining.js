// Decline, which first asks for a reason. None has to be given.

import { find, make } from './dom.js';

export function createReasonForm(submitLabel = 'Send') {
  const reason = Object.assign(make('input', ''), { placeholder: 'Why not? The agent is told.', maxLength: 500 });
  reason.ariaLabel = 'Reason for declining';
  return Object.assign(make('form', 'reason', reason, make('button', 'danger', submitLabel)), { hidden: true });
}

/**
 * @param {HTMLElement} element Its first Decline opens its first form.
 * @param {(reason: string) => void} onSend
 */
export function wireDecline(element, onSend) {
  const form = find('form', element);
  const reason = /** @type {HTMLInputElement} */ (find('input', form));
  const decline = find('.decline', element);
  decline.ariaExpanded = String(!form.hidden);
  decline.onclick = () => {
    form.hidden = !form.hidden;
    decline.ariaExpanded = String(!form.hidden);
    reason.focus();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    onSend(reason.value);
  };
}
