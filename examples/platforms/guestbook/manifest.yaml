platform: guestbook
display_name: Guestbook
aliases: [gb]
status: migrated_unverified
last_verified: null
actions:
  post: actions/post.py
verification:
  status: migrated_unverified
  last_verified: null
  evidence: An example. It has run only against the guestbook.html beside it.
fields:
  name: {type: string, required: true, max_chars: 40}
  text: {type: string, required: true, max_chars_including_tags: 280}
  tags: {type: string_list, max_count: 3}
  publish: {type: boolean, default: false}
capabilities:
  publish: true
notes:
  - Without publish, the entry is only typed in.
