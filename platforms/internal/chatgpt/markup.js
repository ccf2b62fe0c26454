// Everything that webhelm assumes of ChatGPT's markup. Others observed it; it has not been checked on the live site.
export const MARKUP = {
  richComposer:
    '#prompt-textarea, [role=textbox][contenteditable=true], [data-composer-markdown], [data-lexical-editor=true]',
  plainComposer: 'textarea',
  placeholderComposer: '#pending-home-input',

  button: 'button, [role=button], input[type=submit]',
  send: '[data-testid=send-button]',
  sendLabels: ['Send prompt', 'Send'],
  stop: '[data-testid=stop-button], [data-testid=stop-generating-button], form[data-chatgpt-composer] button[aria-label=Stop]',
  stopLabels: ['Stop generating', 'Stop answering', 'Stop response', '停止產生', '停止生成'],

  turn: '[data-message-author-role], [data-chatgpt-search-unit-key], [data-user-message-bubble]',
  userTurn: '[data-message-author-role=user], [data-chatgpt-search-unit-key$=":user"], [data-user-message-bubble]',
  turnHeading: 'h4',
  userHeading: '[data-conversation-role=user]',
  userHeadings: ['You said:'],
  userText: '.whitespace-pre-wrap',
  turnIds: ['data-message-id', 'data-chatgpt-search-message-ids'],
  codeBlock: 'pre code',
  showMoreLabels: ['Show more', '顯示較多'],

  notice: '[role=alert], [role=status], [data-sonner-toast]',
  tooLong: ['conversation is too long to continue'],
  loadFailed: ['could not load this ChatGPT conversation'],
  rateLimit: ['rate limit', 'too many requests', 'usage limit'],
  loggedOut: ['Log in to ChatGPT'],
  challengeTitles: ['Just a moment', 'Checking your browser', 'Verify you are human', '請稍候'],

  projectList: 'main [data-projects-rows]',
  projectRow: 'main [data-projects-rows] [data-project-row]',
  olderProjectRow: 'main [role=row]',
  olderProjectCell: '[role=gridcell]',
  olderProjectHeaders: ['Name', 'Modified', '名稱', '修改時間'],
  sidebarProjectId: 'data-app-action-sidebar-project-id',

  // A guess: nobody has described an empty list.
  emptyList: ['no chats', 'no conversations', 'no projects'],

  chatLink: 'a[href*="/c/"]',
  pinnedSectionLabels: ['Pinned', '已釘選'],
  pinnedPrefixes: ['Pinned chat:', '已釘選對話：'],
  chatOptions: 'data-conversation-options-trigger',
  menuItem: '[role=menuitem], [role=menu] button',
  unpinLabels: ['Unpin', '取消釘選'],
  deleteLabels: ['Delete', '刪除'],
  dialog: '[role=dialog], [role=alertdialog], dialog[open]',
  deleteDialogTitles: ['Delete chat', '刪除聊天'],
};
