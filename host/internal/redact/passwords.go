// Package redact takes passwords and other credentials out of text.
package redact

import "slices"

const (
	maxPasswords = 16
	// MinPasswordLength is the shortest that is looked for. A shorter one would blot out ordinary text, and so give itself away.
	MinPasswordLength = 4
	maxPasswordLength = 2000
	redacted          = "***"
)

// Passwords are the latest that a session typed. A list never changes once it is made.
type Passwords []string

// With adds a password that is long enough to be looked for in any text.
func (p Passwords) With(typed string) Passwords {
	if len(typed) < MinPasswordLength || len(typed) > maxPasswordLength || slices.Contains(p, typed) {
		return p
	}
	return append(slices.Clip(p[max(0, len(p)-maxPasswords):]), typed)
}

// Scrub hides the passwords, and the credentials in addresses.
func (p Passwords) Scrub(text string) string { return Addresses(p.Blot(text)) }
