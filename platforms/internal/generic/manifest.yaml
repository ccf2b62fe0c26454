platform: generic
display_name: Generic page
# It has no site of its own that could be exercised live.
status: migrated_unverified
last_verified: null
actions:
  open: builtin
verification:
  status: migrated_unverified
  last_verified: null
  evidence: Tested in Chromium against pages on loopback.
flows: [open]
capabilities: [open]
fields:
  url: {type: string, required: true}
  waitForSelector: {type: string}
authentication:
  required: false
notes:
  - open loads an http or https URL, waits for waitForSelector if given, and returns the URL and the title.
