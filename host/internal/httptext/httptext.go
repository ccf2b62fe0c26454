// Package httptext turns the body of an HTTP response into text.
package httptext

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// metaWindow is how far into a page its charset is looked for. The library reads 1024 bytes.
const metaWindow = 1020

// Decode uses the encoding that a byte order mark, the Content-Type or an HTML page's
// meta tag declares, in that order, and otherwise UTF-8. Invalid bytes become U+FFFD.
func Decode(body []byte, contentType string) string {
	// When nothing is declared, the library picks UTF-8 only if it sees a UTF-8 character, and else windows-1252.
	head := []byte("é ")
	if contentType == "" || strings.Contains(strings.ToLower(contentType), "html") {
		head = append(head, bytes.ToValidUTF8(body[:min(len(body), metaWindow)], nil)...)
	}
	declared, _, _ := charset.DetermineEncoding(head, contentType)
	text, _, _ := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), body) // decoders replace what is invalid
	return strings.ToValidUTF8(string(text), "\ufffd")
}
