// What the extension and the daemon say to each other. The Go side is host/internal/extension/protocol.go.

/** Raised whenever a change would confuse the other side, which updates separately. */
export const PROTOCOL = 1;

export const HOST_NAME = 'com.webhelm.host';

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} [name]
 * @property {boolean} paused
 * @property {string[]} targets Its tabs, oldest first.
 * @property {boolean} [ownJar] Its tabs are in another cookie jar, out of the extension's sight.
 * @property {boolean} [ended] Its browser has exited.
 * @property {boolean} [troubled] Its agent is getting nowhere.
 * @property {boolean} [byHand] The person records a routine in it.
 * @property {import('./shared/roster.js').Card} [card] Sent only while a popup is open.
 */

/**
 * @typedef {object} Workspace
 * @property {string} name
 * @property {number} capacity
 * @property {number} used Tabs in every browser.
 * @property {Session[]} sessions Those in this browser.
 */

/**
 * @typedef {object} Ask An agent waits for the person's help.
 * @property {string} id
 * @property {string} session
 * @property {string} target
 * @property {string} message
 * @property {string} [agent] Its name.
 */

/**
 * The daemon always sends the whole state, so a restart on either side heals by itself.
 * @typedef {object} State
 * @property {Workspace[]} workspaces
 * @property {Ask[]} asks
 * @property {Ask[]} [notices] Of work that has ended. `agent` is the title.
 * @property {import('./shared/prompt.js').Prompt[]} [prompts] Held writes. An older daemon sends none.
 * @property {import('./shared/permissions.js').Permissions} [permissions] Sent only while a popup is open.
 * @property {import('./shared/recording.js').Recording} [recording] An older daemon cannot record.
 */

/**
 * @typedef {object} Call
 * @property {number} id
 * @property {string} op
 * @property {string} target
 * @property {string} [session] A frame or worker inside the tab.
 * @property {string} method
 * @property {Record<string, unknown>} [params]
 * @property {string} url
 */

/**
 * What the daemon says to a popup's command, if anything.
 * @typedef {{type: 'failure', text: string} | ({type: 'details'} & import('./shared/prompt.js').Details)} Reply
 */

/**
 * `ready` and `waiting` come from the native host, `refused` from either, the rest from the daemon.
 * @typedef {{type: 'ready'} | {type: 'rename'} | {type: 'waiting' | 'refused', reason: string}
 *   | {type: 'welcome', managed: boolean, version: string, holdsWrites?: boolean} | Reply
 *   | ({type: 'pong'} & import('./shared/pulse.js').Pong)
 *   | ({type: 'state'} & State) | ({type: 'call'} & Call)} Incoming
 */
