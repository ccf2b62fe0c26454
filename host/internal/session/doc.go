// Package session runs sessions: it starts, restores and stops them, and runs helpers and scripts in them.
//
// The Manager is the registry of sessions. A Session holds its stored row, its interpreter and its
// tabs, which package sharing keeps. A call is one run of a helper, on one tab.
//
// docs/architecture.md gives the order of the locks. A method whose name ends in Locked needs its type's lock.
package session
