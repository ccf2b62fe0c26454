// Package session runs sessions: it gives each its own tabs in a shared
// browser, keeps that record true across crashes, and runs helpers and scripts in them.
//
// The Manager is a registry of sessions and browsers. A sharedBrowser holds one browser's
// connection, its targets, and which session owns each (a tabSet for every session). A Session
// holds its stored row and its interpreter. A call is one run of a helper, on one tab.
//
// docs/architecture.md gives the order of the locks. A method whose name ends in Locked needs its type's lock.
package session
