// Everything that webhelm assumes of WeChat Channels' markup. Others observed it; it has not been checked on the live site.
export const MARKUP = {
  app: 'wujie-app',
  uploadArea: '.upload',
  videoInput: 'input[type=file][accept*=video]',
  uploaded: 'video, .cover-wrap, .upload-success',
  description: '.input-editor',
  title: '.weui-desktop-form__input',
  button: '.weui-desktop-btn',
  primaryButton: '.weui-desktop-btn_primary',
  disabledButton: '.weui-desktop-btn_disabled',
  buttonLabels: { publish: '发表', draft: '保存草稿' },
  dialog: '.weui-desktop-dialog__wrp',

  // The manager's markup is not known, so its rows are found by what rows usually are.
  row: 'tr, li, article, [role=row], [role=listitem]',
  rowClass: /item$/i,
  likelyRowClass: /(row|card|post|feed)$/i,
  // In order of priority.
  statusLabels: [
    { label: '审核中', status: 'reviewing' },
    { label: '未通过', status: 'rejected' },
    { label: '草稿', status: 'draft' },
    { label: '已发布', status: 'published' },
    { label: '已发表', status: 'published' },
  ],
  idNames: ['finderobjectid', 'postid', 'contentid', 'videoid', 'objectid', 'exportid', 'feedid', 'mediaid'],
};
