// Says on the page that it is being recorded. A style sheet does it, so that the page gains no element.

const STYLE = `
:root::after {
  all: initial !important;
  content: '● webhelm is recording' / '' !important;
  position: fixed !important;
  inset: 0 !important;
  z-index: 2147483647 !important;
  display: block !important;
  border: 3px solid #d93025 !important;
  background: linear-gradient(#d93025 0 0) top / 172px 19px no-repeat !important;
  color: #fff !important;
  font: 600 12px/16px system-ui, sans-serif !important;
  text-align: center !important;
  pointer-events: none !important;
}`;

/** @param {AbortSignal} until */
export function showBanner(until) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  const others = () => document.adoptedStyleSheets.filter((other) => other !== sheet);
  const show = () => {
    document.adoptedStyleSheets = [...others(), sheet];
  };
  show();
  addEventListener('load', show, { signal: until }); // the page may have replaced the list
  until.addEventListener('abort', () => {
    document.adoptedStyleSheets = others();
  });
}
