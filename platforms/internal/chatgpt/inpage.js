// What Go calls in the page, through site.Tab.

export * from './conversation.js';
export * from './lists.js';
