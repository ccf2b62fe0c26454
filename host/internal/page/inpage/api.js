// The operations that the host calls. Go defines their types, in the generated operations.d.ts.

import { addFrames } from './dom/frames.js';
import { nextFrame } from './dom/wait.js';
import { elementOf } from './handles.js';
import { copy, expectShortcut, mayReadClipboard, paste, selectText } from './input/clipboard.js';
import { expectFiles, fileInput, watchFiles } from './input/files.js';
import { describeFocus, dispatchKey, expectFocus, expectRoom } from './input/keyboard.js';
import {
  activate,
  aimAt,
  awaitDrop,
  awaitScrollEnd,
  awaitStill,
  disarm,
  flush,
  pointsOutOfFrame,
  reveal,
  throughFrame,
  watchDrop,
  windowBox,
} from './input/mouse.js';
import { look } from './look/look.js';
import { snapshot } from './look/snapshot.js';
import { addClosedRoots, census } from './model/inventory.js';
import { addListeners } from './model/listeners.js';
import { elementsToName } from './model/model.js';
import { addInternals, askAboutListeners, askedElements } from './name/internals.js';
import { coverFields, fieldValues, textsInWindow, uncoverFields } from './read/cover.js';
import {
  content,
  growMainPanes,
  mainFrames,
  pageContent,
  pageInfo,
  passwords,
  pdfFile,
  pictureBox,
  repaint,
} from './read/operations.js';
import { nearestPager, pager, pagerSelector, scrollTableBack, scrollToTableEnd, tableSize } from './read/paging.js';
import { drawLabels, frameBox, placeRefs, rememberFrame, restorePage } from './read/picture.js';
import { readTable } from './read/table.js';
import { recordFingerprints } from './ref/refs.js';
import { listRivals, listSuccessor, refName, survey } from './selector/selectors.js';
import { signs } from './settle/alerts.js';
import { awaitChange } from './settle/change.js';
import { afterInput, beforeScript, checkPress, confirm, takeBroken } from './settle/confirmed.js';
import { expectElement, expectLoaded, expectText } from './settle/expect.js';
import { observe } from './settle/observe.js';
import { expectChecked, readChecked } from './widget/check.js';
import { insertSecret } from './widget/fill/secret.js';
import { beginFill, endFill, endTyping, secretField, setValue, skipKeyUp } from './widget/fill.js';
import { beginDropdownChoice, endDropdownChoice, takeDropdown } from './widget/select/byperson.js';
import { chooseNative } from './widget/select/native.js';
import { planChoice } from './widget/select.js';
import { dropOffset, dropPoint, moveOutcome, planMove } from './widget/sortable.js';
import { acceptingLabel, nextStep } from './widget/steps.js';

/** @type {import('./operations.js').OnDocument} */
export const onDocument = {
  addInternals,
  afterScript: afterInput,
  askAboutListeners,
  awaitChange,
  awaitDrop,
  awaitScrollEnd,
  awaitStill,
  beforeScript,
  beginDropdownChoice,
  census,
  checkPress,
  confirm,
  copy,
  coverFields,
  describeFocus,
  disarm,
  drawLabels,
  dropOffset,
  dropPoint,
  endDropdownChoice,
  endFill: acceptingLabel(endFill),
  endTyping,
  expectChecked,
  expectElement,
  expectFiles,
  expectFocus,
  expectLoaded,
  expectRoom,
  expectShortcut,
  expectText,
  fieldValues,
  flush,
  frameBox,
  growPanes: growMainPanes,
  insertSecret,
  listRivals,
  listSuccessor,
  look,
  mainFrames,
  mayReadClipboard,
  moveOutcome,
  nextFrame,
  nextStep: acceptingLabel(nextStep),
  observe,
  origin: () => origin,
  pageContent,
  pageInfo,
  passwords,
  paste,
  scrollTableBack,
  selectText,
  repaint,
  pdfFile,
  placeRefs,
  planMove,
  pointsOutOfFrame,
  recordFingerprints,
  refName: ({ selector }) => refName(selector),
  rememberFrame,
  restorePage,
  signs,
  skipKeyUp,
  snapshot,
  survey,
  takeBroken,
  takeDropdown,
  throughFrame,
  textsInWindow,
  uncoverFields,
  watchDrop,
};

/** @type {import('./operations.js').OnElement} */
export const onElement = {
  activate,
  aim: aimAt,
  beginFill,
  chooseNative,
  content,
  dispatchKey,
  fileInput,
  find: () => {},
  pictureBox,
  planChoice,
  readChecked,
  reveal,
  secretField,
  setValue,
  table: readTable,
  tableSize,
  scrollToTableEnd,
  pager,
  pagerSelector,
  nearestPager,
  windowBox,
};

/** @type {import('./operations.js').OnNodes} */
export const onNodes = {
  addClosedRoots,
  addFrames,
  addListeners,
  askedElements,
  elementOf: (handle) => [elementOf(handle)],
  elementsToName,
  watchFiles,
};
