// Going through a list that draws only the rows in view, or loads more at its end.

import { Obstacle } from '../../dom/obstacle.js';
import { nextFrame } from '../../dom/wait.js';
import { contains, lineage } from '../../dom/walk.js';
import { until } from '../steps.js';

/** @typedef {import('./options.js').Option} Option */
/** @typedef {import('./dropdown.js').Dropdown} Dropdown */

/** How long a list may take to draw the rows in view, and to begin loading more at its end. */
const DRAW_MS = 400;

/** @param {Dropdown} dropdown @param {Option[]} options */
function scrollerOf({ face, popup }, options) {
  const scrolls = (/** @type {Element} */ outer) =>
    outer.scrollHeight > outer.clientHeight + 4 && !/^(visible|clip)$/.test(getComputedStyle(outer).overflowY);
  const isOwn = (/** @type {Element} */ outer) =>
    popup.inline ? contains(face.element, outer) : !contains(outer, face.element);
  return lineage(options.at(-1)?.element ?? null)
    .slice(1)
    .filter(isOwn)
    .find(scrolls);
}

/** @param {Dropdown} dropdown @param {Element} scroller @param {number} top */
async function scrollList({ popup }, scroller, top) {
  scroller.scrollTo({ top, behavior: 'instant' });
  await nextFrame();
  const view = scroller.getBoundingClientRect();
  const fillsView = () => {
    const boxes = popup.options().map((option) => option.element.getBoundingClientRect());
    const slack = Math.max(view.height / 4, 2 * (boxes[0]?.height ?? 0));
    return boxes.some((box) => box.top <= view.top + slack) && boxes.some((box) => box.bottom >= view.bottom - slack);
  };
  await until(fillsView, DRAW_MS);
}

/**
 * Scrolls from the top until `pick` finds something among the drawn options, or the list ends.
 * @param {Dropdown} dropdown @param {(options: Option[]) => Option | undefined} pick
 * @returns {Promise<{found?: Option, all: Option[]}>}
 */
export async function scan(dropdown, pick) {
  const { popup } = dropdown;
  let options = popup.options();
  const scroller = scrollerOf(dropdown, options);
  if (pick(options) || !scroller) return { found: pick(options), all: options };
  /** @type {Map<string, Option>} */
  const all = new Map();
  if (scroller.scrollTop > 0) await scrollList(dropdown, scroller, 0);
  for (;;) {
    options = popup.options();
    for (const option of options) all.set(option.label, option);
    const found = pick(options);
    if (found || !options.length) return { found, all: [...all.values()] };
    if (performance.now() > dropdown.deadline) {
      const cause = `time ran out after ${all.size} options of ${dropdown.name}, and its list goes on`;
      throw new Obstacle('timeout', cause, 'pass a larger timeout');
    }
    const [top, height] = [scroller.scrollTop, scroller.scrollHeight];
    const lowest = Math.max(...options.map((option) => option.element.getBoundingClientRect().top));
    await scrollList(
      dropdown,
      scroller,
      top + Math.max(lowest - scroller.getBoundingClientRect().top, scroller.clientHeight / 2),
    );
    if (scroller.scrollTop > top) continue;
    const grew = () => scroller.scrollHeight > height || popup.options().some((option) => !all.has(option.label));
    await until(grew, DRAW_MS);
    await until(() => !popup.isBusy(), dropdown.timeout);
    if (!grew()) return { all: [...all.values()] };
  }
}

/** Brings an option that was seen earlier into the list's view. @param {Dropdown} dropdown @param {Option} option */
export async function reveal(dropdown, option) {
  const same = (/** @type {Option[]} */ options) => {
    const twins = options.filter((other) => other.label === option.label);
    return (
      twins.find((other) => other.element === option.element) ?? twins.find((other) => other.group === option.group)
    );
  };
  const { found } = await scan(dropdown, same);
  const scroller = found && scrollerOf(dropdown, [found]);
  if (!found || !scroller) return found;
  const [box, view] = [found.element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (box.top >= view.top && box.bottom <= view.bottom) return found;
  await scrollList(dropdown, scroller, scroller.scrollTop + box.top - view.top - (view.height - box.height) / 2);
  return same(dropdown.popup.options()); // scrolling may have given its row to another option
}
