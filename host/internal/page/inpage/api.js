// What the host calls in each document's isolated world.

import { boxesOf } from './dom/boxes.js';
import { countNodes } from './dom/census.js';
import { focusedElement, isControl } from './dom/controls.js';
import { frameIds } from './dom/frames.js';
import { elementAt } from './dom/layers.js';
import { Obstacle } from './dom/obstacle.js';
import { isSecret, notePasswordsAround, watchPasswords } from './dom/passwords.js';
import { allRoots, queryDeep } from './dom/query.js';
import { acceptForeignNodes } from './dom/realms.js';
import { quote, tidy } from './dom/strings.js';
import { visibleText } from './dom/text.js';
import { isVisible } from './dom/visibility.js';
import { after, nextFrame, nextTask } from './dom/wait.js';
import { closedRoots, lineage } from './dom/walk.js';
import { aim, awaitFirstPaint, checkVisible, covered, outOfFrame, scrollTo, shutPicker } from './input/aim.js';
import { clipboardOnDocument } from './input/clipboard.js';
import { expectFiles, fileInput, watchFiles } from './input/files.js';
import { armedMonitor, PointerMonitor } from './input/pointer.js';
import { elementsToName } from './look/listing.js';
import { look } from './look/look.js';
import { snapshot } from './look/snapshot.js';
import { addListener } from './look/walk.js';
import { addInternals, askAbout, askAboutAll, askedElements, internalRole } from './name/internals.js';
import { controlName, describe } from './name/names.js';
import { checkedState } from './name/states.js';
import { hasComputedNames, NeedsTree, tree } from './name/tree.js';
import { readingOnDocument, readingOnElement } from './read/operations.js';
import { durableSelector } from './ref/durable.js';
import { noteTarget, watchTyping } from './ref/identity.js';
import { acceptLabel, pageNumbers, recordIdentities, takeOverRefs } from './ref/refs.js';
import {
  checkNoFrameTitle,
  heldElement,
  hold,
  isRef,
  listRivals,
  listSuccessor,
  locate,
  matches,
  refName,
  survey,
} from './selector/selectors.js';
import { rest } from './settle/rest.js';
import { watchPage } from './settle/watch.js';
import { insertSecret } from './widget/fill/secret.js';
import {
  beginFill,
  endFill,
  endTyping,
  roomIn,
  secretField,
  setValue,
  skipKeyUp,
  takesText,
  watch,
} from './widget/fill.js';
import { chooseNative } from './widget/select/native.js';
import { planChoice } from './widget/select.js';
import { dropOffset, dropPoint, moveOutcome, planMove } from './widget/sortable.js';
import { nextStep } from './widget/steps.js';

/** Layout, styles and shadow roots change with no mutation to hear, so a wait also ends after this long. */
const RECHECK_MS = 100;
/** Libraries that follow a drag on a timer do so about this often, and slide their items for at most this long. */
const DRAG_PAUSE_MS = 60;
const MAX_SLIDE_MS = 600;

/** @type {Map<string, WeakRef<HTMLElement>>} */
const frameOwners = new Map();
/** @type {Promise<unknown>} settles when the last obstacle is worth another look */
let changed = Promise.resolve();

/** @param {number} cost how long the failed look took; a busy page gets as long again for itself */
function expectChange(cost) {
  const observer = new MutationObserver(() => heard(after(cost)));
  /** @type {(rest: Promise<unknown>) => void} */
  let heard = () => {};
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const mutated = new Promise((resolve) => (heard = resolve));
  changed = Promise.race([mutated, after(Math.max(RECHECK_MS, cost))]).then(() => observer.disconnect());
}

/** These do nothing before they have all the names that they need. */
const REPEATABLE = new Set(['snapshot', 'look', 'survey', 'listRivals', 'listSuccessor', 'expectElement']);
const INPUT_OPERATIONS = new Set(['aim', 'beginFill', 'focus']);

/** @type {WeakMap<Element, number>} */
const focusIds = new WeakMap();
let lastFocusId = 0;

/** @param {Element} element */
function focusId(element) {
  if (!focusIds.has(element)) focusIds.set(element, ++lastFocusId);
  return focusIds.get(element);
}

function pageText() {
  const root = document.body ?? document.documentElement;
  return root ? visibleText(root) : [];
}

/** @param {Element} element */
function tickable(element) {
  const direct = element instanceof HTMLLabelElement && element.control ? element.control : element;
  if (checkedState(direct) !== undefined) return direct;
  const inner = queryDeep('*', element).filter((candidate) => checkedState(candidate) !== undefined);
  if (inner.length === 1) return inner[0];
  throw new Obstacle(
    'not_editable',
    `${describe(element)} is no checkbox, radio button or switch`,
    'use click()',
    true,
  );
}

/** What filling does to its element's label leaves the ref good.
 * @param {any} request @param {(request: any) => Promise<unknown>} operation */
async function acceptingLabel(request, operation) {
  try {
    return await operation(request);
  } finally {
    const element = heldElement(request.held ?? '');
    if (element) acceptLabel(element);
  }
}

/** Operations on the element that a selector names. @type {Record<string, (element: Element, args: any) => unknown>} */
const onElement = {
  hold: () => ({}),
  ...readingOnElement,
  beginFill,
  secretField,
  setValue,
  planChoice,
  chooseNative,
  async aim(element, { selector, enabled, recentre, monitor, dragging }) {
    checkNoFrameTitle(element, selector);
    let first = /** @type {Element | undefined} */ (element);
    const find = () => {
      const found = first ?? locate(selector);
      first = undefined;
      return found;
    };
    const aimed = await aim(find, { enabled, recentre });
    if (monitor) shutPicker(aimed.element);
    if (monitor) new PointerMonitor(aimed.element, { byRef: isRef(selector), dragging });
    return { ...aimed.point, scrolled: aimed.scrolled, held: hold(aimed.element) };
  },
  async reveal(element) {
    checkVisible(element);
    if (scrollTo(element, 'center')) await nextFrame();
    return {};
  },
  checked(element, { wanted, told }) {
    const direct = (element instanceof HTMLLabelElement && element.control) || element;
    if (!told && askAbout([direct, ...queryDeep('*', direct)])) return { custom: true };
    const box = tickable(element);
    const reached = checkedState(box) === wanted;
    if (!reached && !wanted && (box.matches('[type=radio],[role=radio]') || internalRole(box) === 'radio')) {
      throw new Obstacle(
        'not_editable',
        `${describe(element)} is a radio button, which cannot be unticked`,
        'tick another in its group',
        true,
      );
    }
    return { reached, mixed: checkedState(box) === 'mixed', box: hold(box) };
  },
  fileInput,
  windowBox(element) {
    checkVisible(element);
    const [own, inner] = [element.getBoundingClientRect(), boxesOf(element)[0]];
    const { x, y, width, height } = own.width && own.height ? own : (inner ?? own);
    return { x, y, width, height };
  },
  dispatchKey(element, { key, code, event, keyCode }) {
    if (element instanceof HTMLElement) element.focus();
    const init = { key, code, keyCode, which: keyCode, bubbles: true, cancelable: true, composed: true };
    element.dispatchEvent(new KeyboardEvent(event, init));
    return { secret: isSecret(element) };
  },
};

/** Operations on the document. @type {Record<string, (args: any) => unknown>} */
const onDocument = {
  snapshot,
  look,
  rest,
  endFill: (request) => acceptingLabel(request, endFill),
  nextStep: (request) => acceptingLabel(request, nextStep),
  endTyping,
  insertSecret,
  origin: () => origin,
  skipKeyUp,
  nextFrame,
  awaitChange: () => changed,
  census({ flat }) {
    const roots = flat ? [document] : allRoots();
    return {
      nodes: countNodes(roots),
      shadowRoots: roots.length - 1,
      pageNumbers: pageNumbers(roots),
      customControls: askAboutAll(roots),
    };
  },
  survey: ({ selector, forField, frames }) =>
    survey(selector, forField, new Map(frames.map((/** @type {string} */ id) => [id, frameOwners.get(id)?.deref()]))),
  listRivals,
  listSuccessor,
  ...readingOnDocument,
  ...clipboardOnDocument,
  expectText({ text }) {
    const shown = pageText().map((piece) => piece.text);
    if (tidy(shown.join(' '), Number.POSITIVE_INFINITY).includes(tidy(text, Number.POSITIVE_INFINITY))) return {};
    throw new Obstacle('timeout', `the page does not show ${quote(text)}`, 'see what it shows with get_text()');
  },
  /** Ends an action: lets the page's queued work run, and reports on the pointer. */
  async settle({ held }) {
    const monitor = armedMonitor();
    monitor?.disarm();
    await nextTask();
    const report = monitor?.report() ?? { missed: '' };
    const element = heldElement(held ?? '');
    if (element && !report.missed) acceptLabel(element);
    return report;
  },
  disarm: () => armedMonitor()?.disarm(),
  recordIdentities,
  expectFiles,
  planMove,
  dropOffset,
  dropPoint,
  moveOutcome,
  pointsOutOfFrame({ frame, points }) {
    const owner = frameOwners.get(frame)?.deref();
    if (!owner) throw new Obstacle('not_found', "the element's frame left the page", 'look() again');
    return points.map((/** @type {import('./input/aim.js').Point} */ point) => outOfFrame(owner, point));
  },
  /** Lets a page that is being dragged over finish making room, and reports on the pointer. */
  async awaitStill() {
    const brief = (/** @type {Animation} */ animation) =>
      animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) <= MAX_SLIDE_MS;
    await after(DRAG_PAUSE_MS);
    for (let frames = 0; frames < 30 && document.getAnimations().some(brief); frames++) await nextFrame();
    return armedMonitor()?.report();
  },
  watchDrop: ({ held }) => void new PointerMonitor(heldElement(held ?? '') ?? null, { dropping: true }),
  /** Chrome acknowledges a drop before the page has had it. */
  async awaitDrop() {
    const monitor = armedMonitor();
    for (let frames = 0; frames < 10 && !monitor?.report().dropped; frames++) await nextFrame();
    return monitor?.report();
  },
  expectLoaded() {
    if (document.readyState !== 'complete') throw new Obstacle('timeout', 'the page is still loading', 'wait longer');
  },
  expectElement({ selector, visible }) {
    if (matches(selector).some((element) => !visible || isVisible(element))) return {};
    throw new Obstacle('timeout', `nothing matches ${selector}`, 'see what is there with look()');
  },
  async throughFrame({ frame, x, y, monitor, scrolled }) {
    const owner = frameOwners.get(frame)?.deref();
    if (!owner?.isConnected) throw new Obstacle('not_found', "the element's frame left the page", 'look() again');
    checkVisible(owner);
    // Chrome routes input between processes by what was last painted.
    if (scrolled) await nextFrame().then(nextFrame);
    const point = outOfFrame(owner, { x, y });
    const hit = elementAt(point);
    if (hit !== owner)
      throw hit
        ? covered(owner, hit)
        : new Obstacle('not_visible', `${describe(owner)} lies outside the window`, 'open whatever brings it in');
    if (monitor) new PointerMonitor(null, {});
    return point;
  },
  expectChecked({ box, wanted }) {
    const element = heldElement(box);
    if (!element?.isConnected || checkedState(element) === wanted) return {};
    throw new Obstacle(
      'input_rejected',
      `${describe(element)} was clicked and did not change`,
      'see what the page asks for in look()',
    );
  },
  addInternals,
  focus({ typing }) {
    const element = focusedElement();
    const editable = takesText(element) && !element.matches('[readonly]');
    if (editable && typing) watch(element);
    const room = roomIn(element);
    const opaque = !!element && element !== document.body && !editable && !isControl(element);
    return {
      frame: element && frameIds.get(element),
      id: element ? focusId(element) : 0,
      name: editable && typing ? controlName(element) : '',
      editable,
      room,
      full: room === 0,
      line: element instanceof HTMLInputElement,
      opaque,
      secret: !!element && isSecret(element),
      mac: navigator.platform.startsWith('Mac'),
    };
  },
  expectFocus() {
    throw new Obstacle(
      'not_editable',
      `the focus is on ${describe(focusedElement() ?? document.documentElement)}, which takes no text`,
      'click a field first, or use fill_input()',
    );
  },
  expectRoom({ left }) {
    const cause = `the field is full, and the last ${left} character(s) were not typed`;
    throw new Obstacle('input_rejected', cause, 'see what it holds with look()');
  },
  pageInfo() {
    const { scrollWidth = 0, scrollHeight = 0 } = document.documentElement ?? {};
    return {
      url: location.href,
      title: document.title,
      w: innerWidth,
      h: innerHeight,
      sx: scrollX,
      sy: scrollY,
      pw: scrollWidth,
      ph: scrollHeight,
      density: devicePixelRatio,
    };
  },
  /** Resolves when a wheel's scrolling has come to rest. */
  async scrollEnd() {
    let moving = true;
    const note = () => (moving = true);
    addEventListener('scroll', note, true);
    for (let frames = 0; moving && frames < 60; frames++) {
      moving = false;
      await nextFrame().then(nextFrame);
    }
    removeEventListener('scroll', note, true);
  },
};

if (window !== top) acceptForeignNodes();

/** @template T @param {() => T} work which may be broken off to have Chrome's tree started */
function repeatably(work) {
  tree.repeatable = true;
  try {
    return work();
  } finally {
    tree.repeatable = false;
  }
}

/** @param {string} name @param {any} args */
async function perform(name, args) {
  if (!hasComputedNames && INPUT_OPERATIONS.has(name)) await awaitFirstPaint();
  if (name in onElement || INPUT_OPERATIONS.has(name)) {
    recordIdentities();
    watchPage(); // the next look tells what the action led to
  }
  const began = performance.now();
  let called = '';
  try {
    if (args.tellName) called = refName(args.selector);
    if (REPEATABLE.has(name)) return { value: repeatably(() => onDocument[name](args)), name: called };
    if (name in onDocument) return { value: await onDocument[name](args), name: called };
    const element = repeatably(() => locate(args.selector, args.forField));
    const durable = args.record && isRef(args.selector) ? repeatably(() => durableSelector(element)) : undefined;
    if (args.tellName) called ||= controlName(element);
    if (name === 'aim') noteTarget(element);
    if (name === 'aim') notePasswordsAround(lineage(element));
    const value = /** @type {object} */ (await onElement[name](element, args));
    return { value: { held: hold(element), ...value }, durable, name: called };
  } catch (error) {
    if (error instanceof NeedsTree) return { repeat: true };
    if (!(error instanceof Obstacle)) throw error;
    if (!error.final) expectChange(performance.now() - began);
    return { obstacle: error, name: called };
  }
}

export const api = {
  /** @param {string} name @param {any} args @param {boolean} treeIsLive */
  async run(name, args, treeIsLive) {
    tree.live = treeIsLive;
    return { ...(await perform(name, args)), wantsTree: tree.wanted && !tree.live };
  },
  elementsToName,
  askedElements,
  watchFiles,
  element: heldElement,
  /** @param {unknown} _ @param {ShadowRoot[]} roots */
  addClosedRoots(_, ...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
  },
  /** @param {number[]} ids @param {Element[]} elements */
  addListeners(ids, ...elements) {
    for (const [index, id] of ids.entries()) addListener(id, elements[index]);
  },
  /** @param {string[]} ids @param {HTMLElement[]} owners */
  addFrames(ids, ...owners) {
    for (const [index, id] of ids.entries()) {
      frameIds.set(owners[index], id);
      frameOwners.set(id, new WeakRef(owners[index]));
    }
  },
};

takeOverRefs();
watchTyping();
watchPasswords();
