// Package session runs sessions: it gives each its own tabs in a shared
// browser, keeps that record true across crashes, and runs helpers and scripts in them.
//
// The Manager is a registry of sessions and browsers. A sharedBrowser holds one browser's
// connection, its targets, and which session owns each (a tabSet for every session). A Session
// holds its stored row and its interpreter. A call is one run of a helper, on one tab.
//
// # Lock order
//
// A goroutine takes these in order, and skips any:
//
//  1. Those held while waiting for a browser, Python or the store: Manager.editing,
//     Session.scripting, sharedBrowser.connecting, ownedTab.attaching, Session.saving.
//  2. Manager.mu, for its two maps. No CDP reader takes it.
//  3. sharedBrowser.mu, for the browser, its tabSets, its popups and its fence.
//  4. Session.mu, for the row and what runs.
//  5. The locks inside the ledger, rawcdp.Group, download.Tracker, activity.Log, page.Tab and
//     browser.Conn. Code that holds one of them takes nothing from 1 to 4.
//
// Nothing waits for a browser or the store while it holds a lock from 2 to 4. A method whose name
// ends in Locked needs its type's lock. Listeners may be called under any of these locks, so
// they must not block or call back.
package session
