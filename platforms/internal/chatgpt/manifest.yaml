platform: chatgpt
display_name: ChatGPT
status: migrated_unverified
last_verified: null
implementation_status: code_only_live_ui_unverified
actions:
  list_projects: builtin
  trigger: builtin
  cleanup: builtin
  new-turn: builtin
verification:
  status: migrated_unverified
  last_verified: null
  evidence: Built from what others have observed of the site, and tested only against a local stand-in.
flows: [list_projects, trigger, cleanup, new-turn]
capabilities:
  list_projects: true
  trigger: true
  cleanup: true
  new_turn: true
  read_answer: false
fields:
  thread_id: {type: string, required: true}
  message: {type: string, required: true, max_chars: 200000}
  project_id: {type: string}
  idempotency_key: {type: string}
  mode: {type: enum, values: [async, sync], default: async, cli: --mode}
url_patterns: ["https://chatgpt.com/*"]
authentication:
  required: true
notes:
  - The fields are those of new-turn, which also takes wait_timeout in seconds.
  - cleanup is a dry run unless apply is true, and never deletes a pinned chat.
  - A message that may have been sent is never sent again by itself.
