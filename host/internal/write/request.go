// Package write tells a request that changes something from one that only reads, and describes it for a person. It does no I/O.
package write

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/redact"
)

const (
	// Message is the method of a WebSocket's message.
	Message = "MESSAGE"
	// InputWindow is how long after an input a write in its document is taken to be its own.
	InputWindow = 2 * time.Second
	// MaxBody is how much of a body is read.
	MaxBody = 1 << 20
	// minTokenLength tells a token against forgery from a short value under the same name.
	minTokenLength = 8
	// maxVerbWords is the longest path segment that names an operation. A longer one is an article's title.
	maxVerbWords = 4
)

// Request is one that a page or a worker makes.
type Request struct {
	Method, URL string
	// Type is Chrome's resource type, such as "Document" or "XHR".
	Type    string
	Headers http.Header
	Body    string
	// Partial is true if Body is not the whole of it.
	Partial bool
}

// Of reads a request as Chrome reports it.
func Of(request network.Request, resourceType network.ResourceType) Request {
	r := Request{Method: strings.ToUpper(request.Method), URL: request.URL, Type: string(resourceType), Headers: http.Header{}}
	headers, _ := request.Headers.Map() // then there are none
	for name, value := range headers {
		r.Headers.Set(name, value)
	}
	r.Body, r.Partial = bodyOf(request)
	return r
}

const tokenWords = "nonce csrf xsrf token sesskey"

// Signs are the words of which one is in the address of nearly every GET that is a write.
func Signs() []string {
	return strings.Fields(tokenWords + " delete remove destroy drop trash logout signout unsubscribe _method")
}

type patterns struct{ token, pagingToken, deleting, wordBreak, id, digits, code, attempt *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		token:       regexp.MustCompile(`(?i)` + strings.ReplaceAll(tokenWords, " ", "|")),
		pagingToken: regexp.MustCompile(`(?i)(page|next|continuation|sync)_?token$`),
		deleting:    regexp.MustCompile(`\b((delete|remove|unsubscribe)([^ds ]\w*|\w{2,})?|destroy\w*|drop|trash|(log|sign) ?(out|off))\b`),
		wordBreak:   regexp.MustCompile(`([a-z])([A-Z])|[^A-Za-z]+`),
		id:          regexp.MustCompile(`^(\d+|[\da-fA-F-]{16,})(\.\w+)?$`),
		digits:      regexp.MustCompile(`\d+`),
		attempt:     regexp.MustCompile(`(?i)^[^=]*(idempotency_?key|(request|mutation|msg)_?id)=|^([^=]*stamp|_|ts?)=(1\d{9}|20\d\d-)`),
		code:        regexp.MustCompile(`(?i)query|sql|code|script|command`),
	}
})

// IsWrite reports whether the request may change something on its server.
func (r Request) IsWrite() bool {
	switch {
	case r.Method == Message:
		return !r.isHeartbeat() && !r.onlyQueries()
	case !strings.HasPrefix(r.URL, "http"):
		return false
	case !isSafe(r.Method):
		return !r.onlyQueries()
	case r.Method == http.MethodOptions || !slices.Contains([]string{"Document", "XHR", "Fetch", "Prefetch"}, r.Type):
		return false
	}
	fields := r.fields()
	return !isSafe(r.trueMethod(fields)) || r.deletes(fields) || slices.ContainsFunc(fields, func(f Field) bool {
		return isToken(f.Name) && len(f.Value) >= minTokenLength || f.Name == "query" && slices.Contains(definitions(f.Value), "mutation")
	})
}

func isSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

func isToken(name string) bool {
	return compiled().token.MatchString(name) && !compiled().pagingToken.MatchString(name)
}

// address tolerates what Chrome sends and Go refuses, such as a stray percent sign.
func (r Request) address() (host, path, query string) {
	_, rest, _ := strings.Cut(r.URL, "://")
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, _ = strings.Cut(rest, "?")
	host, path, _ = strings.Cut(rest, "/")
	return host[strings.LastIndex(host, "@")+1:], "/" + path, query
}

// Host is the server's name, with its port if the address has one.
func (r Request) Host() string {
	host, _, _ := r.address()
	return host
}

// trueMethod is the one that the server acts on: forms cannot send DELETE, so they name it in a field.
func (r Request) trueMethod(fields []Field) string {
	named := ""
	if at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == "_method" }); at >= 0 {
		named = fields[at].Value
	}
	method := cmp.Or(named, r.Headers.Get("X-HTTP-Method-Override"), r.Headers.Get("X-HTTP-Method"), r.Headers.Get("X-Method-Override"))
	if method = strings.ToUpper(method); slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE", "MERGE"}, method) {
		return method
	}
	return r.Method
}

// operations returns the fields that say what the server is to do.
func (r Request) operations(fields []Field) []Field {
	names := []string{"action", "action2", "route", "rest_route", "op", "cmd", "do", "task", "method", "_method", "operationName"}
	if r.Method == Message {
		names = append(names, "type", "event", "msg_type", "0")
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
		return f.Value == "" || !slices.Contains(names, f.Name[strings.LastIndex(f.Name, ".")+1:])
	})
}

// deletes reports whether the request names an operation that takes something away.
func (r Request) deletes(fields []Field) bool {
	_, fullPath, _ := r.address()
	last := redact.Unescape(path.Base(fullPath))
	isAsset := slices.Contains([]string{".js", ".css", ".svg", ".png", ".map"}, path.Ext(last))
	if words := wordsOf(last); !isAsset && len(strings.Fields(words)) <= maxVerbWords && compiled().deleting.MatchString(words) {
		return true
	}
	return r.trueMethod(fields) == http.MethodDelete ||
		slices.ContainsFunc(r.operations(fields), func(f Field) bool { return compiled().deleting.MatchString(wordsOf(f.Value)) })
}

func wordsOf(name string) string {
	return strings.ToLower(compiled().wordBreak.ReplaceAllString(name, "$1 $2"))
}

func bodyOf(request network.Request) (body string, partial bool) {
	var all []byte
	for _, entry := range request.PostDataEntries {
		part, err := base64.StdEncoding.DecodeString(browser.OrZero(entry.Bytes))
		all, partial = append(all, part...), partial || err != nil || entry.Bytes == nil // a file has no bytes
	}
	partial = partial || len(all) > MaxBody || len(all) == 0 && browser.OrZero(request.HasPostData)
	return string(all[:min(len(all), MaxBody)]), partial
}
