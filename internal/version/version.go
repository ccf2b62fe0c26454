// Package version names this build. It may import nothing, since the fast start uses it.
package version

// These are variables so that a build can set them with -ldflags -X.
var (
	// Number is the version that people see.
	Number = "0.1.0"
	// Revision orders builds that share a Number. Raise it after each release, and
	// whenever a running daemon must not go on serving the new build's clients.
	Revision = "5"
)

// Build is what a client and a daemon compare, such as 0.1.0.3. It is dotted
// numbers alone, because that is all that released daemons compare.
func Build() string {
	for at := range len(Number) {
		if Number[at] == '-' {
			return Number[:at] + "." + Revision
		}
	}
	return Number + "." + Revision
}
