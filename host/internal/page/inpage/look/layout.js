// Renders the model as a look: walks the page as it is drawn, and sets the model's controls among its text.

import { boxOfText, overlaps, windowArea } from '../dom/boxes.js';
import { headingLevel, isEditingHost } from '../dom/controls.js';
import { frameIds } from '../dom/frames.js';
import { labelsOf } from '../dom/labels.js';
import { clips, scrollerOf } from '../dom/panes.js';
import { letters, quote, tidy, withName, wordSet } from '../dom/strings.js';
import { breaksLine, forEachReadPart } from '../dom/text.js';
import { markerOf } from '../dom/textcontent.js';
import { DRAWN_IN_PART, listsDrawnInPart } from '../dom/undrawn.js';
import { hasBox, isClosedDetails, isLegible, isRendered } from '../dom/visibility.js';
import { lineage, shadowOf } from '../dom/walk.js';
import { isForScreenReaders } from '../input/aim.js';
import { decorates, isIconWord } from '../name/icons.js';
import { approximateName } from '../name/names.js';
import { hoverNotice } from './hover.js';
import { dropEchoes, escapeText, isBlock, isText, isToken, markOld, toLines } from './lines.js';
import { isInReach, pageReach, reachesIn, reachOf } from './reach.js';
import { isShort, shapeControl, shapeGroup, shapeRow, textOf } from './shapes.js';

/** @typedef {import('./lines.js').Part} Part */
/** @typedef {import('../model/items.js').Item} Item */
/** @typedef {import('./reach.js').Reach} Reach */
/** @typedef {import('./reach.js').Area} Area */

/**
 * @typedef {object} Surroundings
 * @property {Reach} reach of what is in the flow
 * @property {Reach} placed of what is positioned absolutely
 * @property {boolean} usable false under a veil
 * @property {boolean} sideBySide whether the parent lays its children out in a row
 * @property {boolean} cutShort whether its line ends in an ellipsis
 * @property {number} [level] of the heading around it
 */

const OPAQUE = 'select,textarea,input,iframe,frame,video,audio,canvas,object,embed';
/** These are often transparent or tiny, behind a face that the page draws for them. */
const DRAWN_BY_THE_PAGE = 'input:is([type=checkbox],[type=radio],[type=file],[type=range],[role=combobox])';
const PHRASES = wordSet('span b strong em code');
const MIN_CANVAS = 48;
/** A painted application has next to no controls until its button for screen readers is pressed. */
const FEW_CONTROLS = 3;
/** A list that is drawn in part keeps more room than this. */
const MIN_LIST_HEIGHT = 1500;
/** When the page cuts a text short, a look gives all of it up to the first length, and otherwise its start. */
const MAX_UNCUT = 64;
const PREVIEW = 32;

export class Layout {
  /**
   * @param {Item[]} items
   * @param {{veil?: import('../dom/veil.js').Veil, behind?: boolean, whole?: boolean, distant?: import('./distant.js').Distant}} options
   *   `behind` gives what the veil covers, and `whole` also the text that an ellipsis hides
   */
  constructor(items, { veil, behind = false, whole = false, distant }) {
    this.distant = distant;
    const byElement = (/** @type {Item[]} */ some) => new Map(some.map((item) => [item.element, item]));
    this.controls = byElement(items.filter((item) => item.ref));
    this.groups = byElement(items.filter((item) => item.kind === 'group'));
    this.veil = veil;
    this.behind = behind;
    this.whole = whole;
    /** @type {Part[]} */
    this.parts = [];
    /** @type {Element[]} what was left out, and may show on hover */
    this.concealed = [];
    /** Whether the veil has covered anything in the window. */
    this.covered = false;
    /** How far up and down content was seen in the present scrolling pane. */
    this.drawn = { top: Infinity, bottom: -Infinity };
  }

  /** @param {Element} root */
  linesOf(root) {
    const page = pageReach();
    // A part may lie in a pane that is scrolled, which is not visited.
    const anywhere = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
    const reach = root === document.documentElement ? page : { now: page.now, scrolled: anywhere };
    this.visit(root, { reach, placed: reach, usable: !this.veil, sideBySide: false, cutShort: false });
    dropEchoes(this.parts);
    return [...toLines(this.parts), ...hoverNotice(this.concealed)];
  }

  /** @param {Element} element @param {Surroundings} around */
  visit(element, around) {
    const omitted = this.distant?.omitted.get(element);
    if (omitted) {
      if (this.place(omitted.box, around) !== undefined) this.parts.push({ lines: [{ ...omitted.line }] });
      return;
    }
    const start = this.parts.length;
    this.layOut(element, around);
    if (this.parts.length > start) this.distant?.laidOut.add(element);
    if (this.distant?.revealed.has(element)) markOld(this.parts.slice(start));
  }

  /** @param {Element} element @param {Surroundings} around */
  layOut(element, around) {
    if (!isRendered(element)) return this.conceal(element, around);
    if (element.localName === 'br') return void this.parts.push('break');
    const style = getComputedStyle(element);
    if (style.opacity === '0' && !element.matches('input,select,textarea')) return this.conceal(element, around);
    if (isIconWord(element) && !this.controls.has(element) && decorates(element)) return void this.parts.push('gap');
    const usable = around.usable || !!this.veil?.spares(element, style);
    if (usable && this.behind) return;
    const box = element.getBoundingClientRect();
    if (usable === around.usable && this.isPhrase(element, style)) return this.visitPhrase(element, box, style, around);
    const inside = surroundingsIn(element, box, style, { ...around, usable });
    const own = { ...inside, reach: reachOf(element, style, around) };
    const start = this.parts.length;
    if (element.matches(OPAQUE) || isEditingHost(element)) this.addOpaque(element, box, style, own);
    else if (style.contentVisibility !== 'hidden') this.visitChildren(element, box, style, inside);
    const control = this.isPanel(element, style) ? undefined : this.controls.get(element);
    if (this.parts.length === start && !control) this.addPicture(element, box, style, own);
    const placed = control && this.placeControl(element, box, style, own, this.parts.length > start);
    if (this.parts.length === start && placed === undefined && style.display !== 'table-cell') {
      if (control || style.visibility !== 'visible') this.conceal(element, around);
      return;
    }
    const shaped = this.shape(
      element,
      style,
      this.parts.splice(start),
      placed === undefined ? undefined : control,
      !!placed,
    );
    addMarker(markerOf(element), shaped);
    const edge = edgeOf(element, style, shaped, around.sideBySide);
    if (edge && edge !== 'cell') this.parts.push(edge);
    for (const part of shaped) this.parts.push(part);
    if (edge) this.parts.push(edge);
  }

  /** @param {Element} element @param {Surroundings} around */
  conceal(element, around) {
    if (around.usable) this.concealed.push(element);
  }

  /** A dialog's panel listens for clicks only to keep them from its backdrop.
   * @param {Element} element @param {CSSStyleDeclaration} style */
  isPanel(element, style) {
    const onVeil = !!this.veil && element.parentElement === this.veil.element && style.cursor !== 'pointer';
    return onVeil && this.controls.get(element)?.role === 'generic' && !!element.querySelector('button');
  }

  /** Most elements of a long text only style a few words, and need little looking at.
   * @param {Element} element @param {CSSStyleDeclaration} style */
  isPhrase(element, style) {
    const hasOneText = element.childNodes.length === 1 && element.firstChild instanceof Text;
    const plain = PHRASES.has(element.localName) && !element.hasAttribute('role') && !element.hasAttribute('title');
    return hasOneText && plain && !this.controls.has(element) && !shadowOf(element) && style.display === 'inline';
  }

  /** @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around */
  visitPhrase(element, box, style, around) {
    const apart = style.margin !== '0px';
    if (apart) this.parts.push('gap');
    forEachReadPart(
      element,
      () => {},
      (text, node, own) => this.addText(text, node, box, own ?? style, around),
    );
    if (apart) this.parts.push('gap');
  }

  /**
   * @param {Element} element @param {CSSStyleDeclaration} style @param {Part[]} content
   * @param {Item | undefined} control @param {boolean} inWindow @returns {Part[]}
   */
  shape(element, style, content, control, inWindow) {
    if (element instanceof HTMLLabelElement && element.control && !control) {
      const name = letters(this.controls.get(element.control)?.name ?? '');
      const said = name !== '' && name.includes(letters(textOf(content))) && hasBox(element.control);
      if (said) return content.filter((part) => !isText(part));
    }
    const group = this.groups.get(element);
    if (group) return shapeGroup(group.role, group.name, content);
    const { parts, wrapsContent = false } = control ? shapeControl(control, content, inWindow) : { parts: content };
    return (breaksLine(style.display) && shapeRow(element, parts, wrapsContent)) || parts;
  }

  /** @param {Area} box @param {Surroundings} around @returns {boolean | undefined} whether it is in the window; nothing if it cannot be seen */
  place(box, { reach, usable }) {
    if (!overlaps(box, reach.scrolled)) return undefined;
    const inWindow = overlaps(box, reach.now);
    if (!usable && !this.behind) {
      this.covered ||= inWindow;
      return undefined;
    }
    this.drawn.top = Math.min(this.drawn.top, box.top);
    this.drawn.bottom = Math.max(this.drawn.bottom, box.bottom);
    return inWindow;
  }

  /** @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around @param {boolean} showsContent */
  placeControl(element, box, style, around, showsContent) {
    if (element.matches(DRAWN_BY_THE_PAGE)) {
      const faces = [element, ...labelsOf(element), element.parentElement ?? element];
      const boxes = faces.map((face) => face.getBoundingClientRect());
      return boxes.map((face) => this.place(face, around)).find((placed) => placed !== undefined);
    }
    const placed = this.place(box, around);
    if (element.localName === 'textarea' && around.usable && (placed === undefined || style.opacity === '0')) {
      const editor = editorAround(element);
      return editor && overlaps(editor.getBoundingClientRect(), windowArea());
    }
    if (style.opacity === '0' && (element.matches('[tabindex="-1"]') || style.pointerEvents === 'none'))
      return undefined;
    if (placed === undefined && this.controls.size <= FEW_CONTROLS && isForScreenReaders(element)) return true;
    return placed === undefined && showsContent ? overlaps(box, around.reach.now) : placed;
  }

  /** @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} inside */
  visitChildren(element, box, style, inside) {
    const scrolls = /auto|scroll/.test(style.overflowY) && element.scrollHeight > 2 * element.clientHeight;
    const [outerDrawn, start] = [this.drawn, this.parts.length];
    if (scrolls) this.drawn = { top: Infinity, bottom: -Infinity };
    const closed = isClosedDetails(element);
    forEachReadPart(
      element,
      (child) => this.visit(child, inside),
      (text, node, own) => closed || this.addText(text, node, box, own ?? style, inside),
    );
    const note = () => ({
      lines: [{ depth: 0, text: `! ${DRAWN_IN_PART}`, inWindow: overlaps(box, inside.reach.now) }],
    });
    if (!scrolls) {
      // A list that scrolls with the window. One in a pane is told of below.
      const sized = box.height > MIN_LIST_HEIGHT && element.hasAttribute('style');
      if (sized && scrollerOf(element, 'y') === document.scrollingElement && listsDrawnInPart().has(element))
        this.parts.push(note());
      return;
    }
    const { top, bottom } = this.drawn;
    const blank = element.scrollHeight - (bottom - top);
    if (this.parts.length > start && blank > 2 * element.clientHeight && blank > bottom - top) {
      this.parts.push(note());
    }
    this.drawn = { top: Math.min(outerDrawn.top, box.top), bottom: Math.max(outerDrawn.bottom, box.bottom) };
  }

  /** @param {string} data @param {Text | undefined} node @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around */
  addText(data, node, box, style, around) {
    const collapses = style.whiteSpaceCollapse === 'collapse';
    if (!data.trim() && (collapses || !data.includes('\n'))) {
      if (!collapses) this.parts.push({ text: data, inWindow: false, verbatim: true });
      else if (isToken(this.parts.at(-1))) this.parts.push({ text: ' ', inWindow: false });
      return;
    }
    if (!isLegible(style)) return;
    const drawn =
      !node || (box.height > 0 && box.height < innerHeight && style.textIndent === '0px') ? box : boxOfText(node);
    const inWindow = this.place(drawn, around);
    if (inWindow === undefined) return;
    const { level } = around;
    if (collapses) return void this.parts.push({ text: this.visiblePart(data, node, around), inWindow, level });
    const verbatim = style.whiteSpace === 'pre' || /mono/i.test(style.fontFamily);
    for (const [index, text] of data.split('\n').entries()) {
      if (index) this.parts.push('break');
      if (text) this.parts.push({ text, inWindow, level, verbatim });
    }
  }

  /** @param {string} data @param {Text | undefined} node @param {Surroundings} around */
  visiblePart(data, node, { cutShort, reach }) {
    const text = data.replace(/\s+/g, ' ');
    if (!node || this.whole || !cutShort || text.length <= MAX_UNCUT) return text;
    const box = boxOfText(node);
    const kept = Math.ceil((text.length * (reach.scrolled.right - box.left)) / box.width);
    return kept < text.length ? `${tidy(text, PREVIEW)} ` : text;
  }

  /** @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around */
  addOpaque(element, box, style, around) {
    const isCanvas = element.localName === 'canvas' && Math.min(box.width, box.height) >= MIN_CANVAS;
    const isFrame = element.matches('iframe,frame') || frameIds.has(element);
    if (!(isCanvas || isFrame || element.matches('video,object,embed')) || style.visibility !== 'visible') return;
    const inWindow = this.place(box, around);
    if (inWindow === undefined) return;
    const name = approximateName(element);
    const what = withName(isFrame ? 'iframe' : element.localName, name);
    if (isFrame)
      this.parts.push({ lines: [{ depth: 0, text: `${what}:`, inWindow, frame: frameIds.get(element) ?? 'unknown' }] });
    else this.parts.push({ text: `(${what}: not readable, see capture_screenshot())`, inWindow, mark: true });
  }

  /** A picture or an icon that has a name. Unlike pictureName(), this takes aria-label only from what is a picture.
   * @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around */
  addPicture(element, box, style, around) {
    const titled =
      element.localName === 'svg'
        ? element.querySelector(':scope > title')?.textContent
        : element.getAttribute('title');
    const labelled = element.matches('img,svg,i,[role=img]') && (element.getAttribute('alt') ?? element.ariaLabel);
    const name = tidy(labelled || (!element.textContent?.trim() || element.localName === 'svg' ? titled : ''), 80);
    if (!name || style.visibility !== 'visible') return;
    const inWindow = this.place(box, around);
    if (inWindow !== undefined) this.parts.push({ text: `(img ${quote(name)})`, inWindow, mark: true });
  }
}

/** Puts a list item's number on its first line. @param {string} marker @param {Part[]} content */
function addMarker(marker, content) {
  const first = marker && content.find((part) => isBlock(part) || isToken(part));
  if (!first) return;
  if (isBlock(first)) first.lines[0].text = `${escapeText(marker)} ${first.lines[0].text}`;
  else content.splice(content.indexOf(first), 0, { text: `${marker} `, inWindow: false });
}

/** @param {Element} element @param {DOMRect} box @param {CSSStyleDeclaration} style @param {Surroundings} around @returns {Surroundings} */
function surroundingsIn(element, box, style, around) {
  const { display } = style;
  const { reach, placed } = reachesIn(element, box, style, around);
  const cutShort = style.textOverflow === 'ellipsis' && clips(style) && element.scrollWidth > element.clientWidth;
  return {
    reach,
    placed,
    usable: around.usable,
    sideBySide:
      display === 'contents' ? around.sideBySide : display.endsWith('flex') && style.flexDirection.startsWith('row'),
    cutShort: cutShort || around.cutShort,
    level: headingLevel(element) || around.level,
  };
}

/**
 * What separates an element's content from its neighbours'.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Part[]} content @param {boolean} sideBySide
 * @returns {import('./lines.js').Separator | undefined}
 */
function edgeOf(element, style, content, sideBySide) {
  const { display } = style;
  if (display === 'table-cell' || /cell$|header$/.test(element.role ?? '')) return 'cell';
  if (element instanceof SVGElement && element.localName === 'text') return 'gap';
  if (display === 'contents' || display.startsWith('ruby')) return undefined;
  if (display === 'inline') return style.marginLeft === '0px' && style.marginRight === '0px' ? undefined : 'gap';
  if (!display.startsWith('inline') && !sideBySide) return 'break';
  const inner = content.slice(content.findIndex(isToken), content.findLastIndex(isToken));
  const heading = content.some((part) => isToken(part) && part.level);
  return isShort(content) && !inner.includes('break') && !heading ? 'gap' : 'break';
}

/** A code editor takes its keys in a textarea that nobody sees, and draws the text beside that. @param {Element} textarea */
function editorAround(textarea) {
  const takesText = (/** @type {Element} */ part) =>
    !part.matches('input,textarea') && getComputedStyle(part).cursor === 'text';
  const editor = lineage(textarea)
    .slice(1, 4)
    .find((outer) => !outer.matches('form,body,html') && [...outer.querySelectorAll('*')].slice(0, 40).some(takesText));
  return editor && isInReach(editor) ? editor : undefined;
}
