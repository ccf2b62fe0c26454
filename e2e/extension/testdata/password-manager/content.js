// Shows a menu, as a frame in a closed shadow root, when a page loads and whenever a field gets the focus.
let host;

function showMenu() {
  host?.remove();
  host = document.createElement('div');
  const frame = Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') });
  host.attachShadow({ mode: 'closed' }).append(frame);
  document.body.append(host);
}

if (document.querySelector('[type=password]')) {
  showMenu();
  addEventListener('focusin', ({ target }) => target.matches('input') && showMenu());
}
