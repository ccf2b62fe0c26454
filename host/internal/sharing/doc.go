// Package sharing lets many sessions use one browser. It connects to the browser, records which
// session owns each tab, and keeps that record true through popups, lost connections and restarts.
//
// A Pool has the browsers in use. A session joins a Browser as an Owner and gets its Tabs. One
// lock for each browser guards all of this, and no caller can take it. docs/architecture.md gives
// the order of the locks. A method whose name ends in Locked needs the browser's lock.
package sharing
