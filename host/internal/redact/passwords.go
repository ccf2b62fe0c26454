// Package redact takes passwords and other credentials out of text.
package redact

import "encoding/base64"

const (
	// MinPasswordLength is the shortest that is looked for. A shorter one would blot out ordinary text, and so give itself away.
	MinPasswordLength = 4
	// Mark stands for what was taken out.
	Mark = "***"
)

// Passwords are texts to hide.
type Passwords []string

// Blotter returns one that hides them everywhere.
func (p Passwords) Blotter() Blotter { return newBlotter(p, nil) }

// Scrub makes a text fit to be stored: it hides the passwords, and the credentials and tokens in addresses.
func (p Passwords) Scrub(text string) string { return pathTokens(Addresses(p.Blotter().Blot(text))) }

// BasicToken is the form in which a request's headers hold an HTTP login, and which must be blotted out as its password is.
func BasicToken(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}
