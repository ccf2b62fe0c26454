// Package redact takes passwords and other credentials out of text.
package redact

const (
	// MinPasswordLength is the shortest that is looked for. A shorter one would blot out ordinary text, and so give itself away.
	MinPasswordLength = 4
	redacted          = "***"
)

// Passwords are texts to hide.
type Passwords []string

// Scrub hides the passwords, and the credentials in addresses.
func (p Passwords) Scrub(text string) string { return Addresses(p.Blot(text)) }
