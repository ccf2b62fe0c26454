// Package early runs a plain `session exec` or `session call` before the rest
// of the program has started. Agents run those two all day, and initialising
// the libraries that the daemon links takes longer than most helpers do.
//
// It hands the command to a running daemon, prints the answer and exits, all in init.
// What it cannot do, and any call that takes a while, is left to the ordinary program.
//
// Of the packages whose imports are ready, Go initialises first the one whose path
// sorts first. The costly libraries all wait for package os. So this one runs before
// them on two conditions, which a test checks: it needs nothing beyond syscall, and the
// module's path, "github.com/…", sorts before "os". A module named "webhelm" would lose that.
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
