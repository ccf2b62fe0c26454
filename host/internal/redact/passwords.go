// Package redact takes passwords and other credentials out of text.
package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

const (
	maxPasswords = 16
	// A shorter password would blot out ordinary text, and so give itself away.
	minPasswordLength = 4
	maxPasswordLength = 2000
	redacted          = "***"
)

// Passwords are the latest that a session typed. A list never changes once it is made.
type Passwords []string

// With adds a password that is long enough to be looked for in any text.
func (p Passwords) With(typed string) Passwords {
	if len(typed) < minPasswordLength || len(typed) > maxPasswordLength || slices.Contains(p, typed) {
		return p
	}
	return append(slices.Clip(p[max(0, len(p)-maxPasswords):]), typed)
}

// Scrub hides passwords that found their way into an address, as those of a form sent by GET do.
func (p Passwords) Scrub(text string) string {
	for _, secret := range p {
		if len(secret) < minPasswordLength {
			continue
		}
		inJSON, _ := json.Marshal(secret) // a string always encodes
		asChromeSends := strings.NewReplacer("~", "%7E", "%2A", "*").Replace(url.QueryEscape(secret))
		for _, form := range []string{secret, asChromeSends, url.QueryEscape(secret), url.PathEscape(secret), strings.Trim(string(inJSON), `"`)} {
			text = replaceWhole(text, form)
		}
	}
	if !strings.ContainsAny(text, "@=") {
		return text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return text
	}
	if password, has := address.User.Password(); has && password != "" {
		text = strings.Replace(text, address.User.String()+"@", address.User.Username()+":"+redacted+"@", 1)
	}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		lower := strings.ToLower(name)
		if value != "" && (strings.Contains(lower, "passw") || lower == "pwd" || lower == "pass") {
			text = strings.Replace(text, pair, name+"="+redacted, 1)
		}
	}
	return text
}

// replaceWhole leaves alone a password such as "admin" where it is only part of a longer word.
func replaceWhole(text, secret string) string {
	const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	parts := strings.Split(text, secret)
	var out strings.Builder
	for i, part := range parts {
		out.WriteString(part)
		if i == len(parts)-1 {
			break
		}
		next := parts[i+1]
		if len(secret) < 8 && (strings.TrimRight(part, wordCharacters) != part || strings.TrimLeft(next, wordCharacters) != next) {
			out.WriteString(secret)
		} else {
			out.WriteString(redacted)
		}
	}
	return out.String()
}
