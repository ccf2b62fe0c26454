platform: wechat-channels
display_name: WeChat Channels
aliases: [wechat, channels]
status: migrated_unverified
last_verified: null
implementation_status: code_only_live_ui_unverified
actions:
  post: builtin
  manage: builtin
verification:
  status: migrated_unverified
  last_verified: null
  evidence: Built from what others have observed of the site, and tested only against a local stand-in.
flows: [post, manage]
media:
  video:
    formats: [mp4]
    codec_hint: H.264
    max_size_gb: 20
    max_duration_hours: 8
fields:
  video: {type: string, required: true}
  desc: {type: string, required: true, max_chars: 1000, max_chars_including_tags: 1000}
  title: {type: string, required: false, min_chars: 6, max_chars: 16}
  tags: {type: string_list, required: false}
  publish: {type: boolean, required: false, default: false}
  draft: {type: boolean, required: false, default: true}
capabilities:
  draft: true
  publish: true
  post_status: true
  visibility: false
  custom_thumbnail: false
  update_post: false
  read_comments: false
  write_comment: false
  reply_comments: false
content_mapping:
  headline: title
  main_text: desc
  discovery_terms: tags
url_patterns: ["https://channels.weixin.qq.com/*"]
authentication:
  required: true
notes:
  - post saves a draft unless publish is true. Each tag is appended to desc after a space and a hash sign.
  - The outcome is read from the post manager. One that cannot be verified is never retried.
  - manage with operation status finds a post by post_id, title or desc.
