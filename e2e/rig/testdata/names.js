// Compares the roles and names that the page code takes to be plain with Chrome's own.

import { allRoots } from '../../../host/internal/page/inpage/dom/query.js';
import { tidy } from '../../../host/internal/page/inpage/dom/strings.js';
import { plainNaming } from '../../../host/internal/page/inpage/name/plain.js';
import { normalizeRole } from '../../../host/internal/page/inpage/name/roles.js';

/** Chrome names nothing that is out of its tree. */
function isWithheld(element) {
  const behindModal = document.querySelector(':modal') && !element.closest(':modal');
  return behindModal || element.closest('[aria-hidden=true],[inert]');
}

export function compare() {
  const found = { compared: 0, differences: [] };
  for (const element of allRoots().flatMap((root) => [...root.querySelectorAll('*')])) {
    // A form's fields may hide its members from this copy of the code.
    const usable = typeof element.getAttribute === 'function' && typeof element.localName === 'string';
    const plain = usable && element.checkVisibility?.({ visibilityProperty: true }) && plainNaming(element);
    const role = plain && element.computedRole;
    if (!role || role === 'none' || isWithheld(element)) continue;
    const [ours, chromes] = [plain, [role, element.computedName]].map(
      ([role, name]) => `${normalizeRole(element, role)} "${tidy(name)}"`,
    );
    found.compared++;
    if (ours !== chromes) found.differences.push(`${ours} for ${chromes}: ${element.outerHTML.slice(0, 300)}`);
  }
  return found;
}
