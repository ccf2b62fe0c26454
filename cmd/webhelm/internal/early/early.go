// Package early runs a plain `session exec` or `session call` before the rest
// of the program has started. Agents run those two all day, and initialising
// the libraries that the daemon links takes longer than most helpers do.
//
// Go initialises a package as soon as its imports are ready, so this one, which
// needs only syscall, runs before them all: it hands the command to a running
// daemon, prints the answer and exits. What it cannot do, and any call that takes
// a while, is left to the ordinary program. Importing anything that needs package
// os would undo that; a test guards it.
package early

// Input is what was read of standard input before the command was left to the ordinary program.
var Input []byte

// Pending is the call that is still running, if there is one.
var Pending Call

// Call is a command that the daemon has been given.
type Call interface {
	// Finish prints the rest of the answer. It is not ok if the daemon declined
	// the command, or was lost during it.
	Finish() (status int, ok, lost bool)
	// Interrupt asks the daemon to cancel the call and say what it kept.
	Interrupt()
}
