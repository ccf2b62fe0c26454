package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// minKeyLength tells a key from a short value under the same name, as in "?code=US".
const minKeyLength = 16

type addressPatterns struct{ userInfo, bareUserInfo, parameter *regexp.Regexp }

var inAddress = sync.OnceValue(func() addressPatterns {
	return addressPatterns{
		userInfo:     regexp.MustCompile(`(://)([^\s/?#"]+)@`),
		bareUserInfo: regexp.MustCompile(`(^|"url":")([\w.%-]+:[^\s/?#"]+)@`),
		parameter:    regexp.MustCompile(`([?&#;])([\w.%$\[\]-]+)=([^&#?\s"]+)`),
	}
})

// Addresses hides the logins, and the parameters that are named like credentials, in any address in a text.
func Addresses(text string) string {
	if strings.Contains(text, "@") {
		text = hideUserInfo(inAddress().bareUserInfo, hideUserInfo(inAddress().userInfo, text))
	}
	if !strings.Contains(text, "=") {
		return text
	}
	return inAddress().parameter.ReplaceAllStringFunc(text, func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		plain := Unescape(value)
		if value != "*" && isCredential(Unescape(name[1:]), plain) { // a lone star is a pattern's
			return name + "=" + Mark
		}
		if plain != value { // it may be an address itself
			if inner := Addresses(plain); inner != plain {
				return name + "=" + strings.ReplaceAll(url.QueryEscape(inner), "%2A", "*")
			}
		}
		return pair
	})
}

func hideUserInfo(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(found string) string {
		parts := pattern.FindStringSubmatch(found)
		user, password, _ := strings.Cut(parts[2], ":")
		switch {
		case user == "mailto":
			return found
		case password == "" || len(user) >= 2*minKeyLength: // a token stands in for the user
			return parts[1] + Mark + "@"
		}
		return parts[1] + user + ":" + Mark + "@"
	})
}

func isCredential(name, value string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(char rune) bool { return char == '_' || char == '-' || char == '.' })
	keyNames := []string{"key", "code", "sig", "signature", "hmac", "ticket", "sid", "session", "appid"}
	return isSecretName(name) || len(value) >= minKeyLength && len(words) > 0 && slices.Contains(keyNames, words[len(words)-1])
}

// WithoutValues hides the value of every parameter of an address.
func WithoutValues(address string) string {
	return inAddress().parameter.ReplaceAllString(address, "${1}${2}="+Mark)
}
