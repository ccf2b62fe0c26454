// What Go calls in the page, through site.Tab.

export * from './editor.js';
export * from './manager.js';
