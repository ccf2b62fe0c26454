// Package plainjson encodes JSON without escaping <, > and &, which would bloat page text.
package plainjson

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Marshal encodes value on one line, with no line end.
func Marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Must is Marshal for a value that is known to be plain data. It panics on any other.
func Must(value any) json.RawMessage {
	encoded, err := Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("%T is not plain data: %v", value, err))
	}
	return encoded
}
