package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// minBinaryLength is the length from which base64 is taken for a picture or a file, which a match by chance would damage.
const minBinaryLength = 1024

// BlotJSON is Blot for the strings in JSON. Keys and numbers stay, so that a program can still read it.
func (b Blotter) BlotJSON(data []byte) []byte { return b.blotJSON(data, false) }

// BlotValue is BlotJSON for a value that a page has shaped, whose keys and numbers may be passwords too.
func (b Blotter) BlotValue(data []byte) []byte { return b.blotJSON(data, true) }

func (b Blotter) blotJSON(data []byte, everyToken bool) []byte {
	if b.Empty() {
		return data
	}
	out := make([]byte, 0, len(data))
	var key []byte
	for len(data) > 0 {
		token := data[:tokenLength(data)]
		data = data[len(token):]
		isKey := bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte(":"))
		switch {
		case token[0] == '"' && isKey && !everyToken:
			key = token
		case token[0] == '"':
			token = b.blotString(token, string(key) == `"bytes"`)
		case everyToken && token[0] >= '0' && token[0] <= '9' && b.Blot(string(token)) == Mark:
			token = plainjson.Must(Mark)
		}
		out = append(out, token...)
	}
	return out
}

// tokenLength measures the string or the run of other characters that data begins with.
func tokenLength(data []byte) int {
	if data[0] != '"' {
		if end := bytes.IndexAny(data, "\",:[]{} \n"); end >= 0 {
			return max(end, 1)
		}
		return len(data)
	}
	for at := 1; at < len(data); at++ {
		switch data[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(data)
}

// blotString takes a JSON string. CDP sends a request's body a second time, in base64.
func (b Blotter) blotString(literal []byte, isBody bool) []byte {
	var text string
	if json.Unmarshal(literal, &text) != nil {
		return literal
	}
	if isBody || len(text) >= minBinaryLength {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && isBody {
			return plainjson.Must([]byte(b.Blot(string(decoded))))
		} else if err == nil && !b.anyDistinctIn(text) {
			return literal
		}
	}
	if blotted := b.Blot(text); blotted != text {
		return plainjson.Must(blotted)
	}
	return literal
}

func (b Blotter) anyDistinctIn(text string) bool {
	for _, p := range b.patterns {
		if len(p.password) >= distinctLength && p.blot(text) != text {
			return true
		}
	}
	return false
}
