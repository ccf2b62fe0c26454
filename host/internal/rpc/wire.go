// Package rpc is JSON-RPC 2.0, one message a line, with cancellation and
// per-call notifications.
package rpc

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/webhelm/webhelm/host/fault"
)

// Limits on what a peer may send.
const (
	MaxMessageBytes = 64 << 20
	MaxDepth        = 256
)

const (
	cancelMethod = "$/cancel"
	emitMethod   = "$/emit"
)

// JSON-RPC's own error numbers. The stable code is in error.data.code.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	serverError    = -32000
)

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *wireError      `json:"error,omitempty"`
}

type wireError struct {
	Code    int          `json:"code"`
	Message string       `json:"message"`
	Data    *fault.Error `json:"data"`
}

// emitted is the params of an emitMethod or cancelMethod notification.
type emitted struct {
	ID   json.RawMessage `json:"id"`
	Kind string          `json:"kind,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
}

func failure(id json.RawMessage, number int, err error) *message {
	if id == nil {
		id = json.RawMessage("null")
	}
	explained := fault.From(err)
	return &message{Version: "2.0", ID: id, Error: &wireError{number, explained.Error(), explained}}
}

// ErrTooLarge is what ReadLine returns once a line passes its limit.
var ErrTooLarge = errors.New("line too long")

// ReadLine returns the next line, of at most limit bytes. A last line needs no line end.
func ReadLine(reader *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		if len(line)+len(part) > limit {
			return nil, ErrTooLarge
		}
		line = append(line, part...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(line) > 0:
			return line, nil
		default:
			return line, err
		}
	}
}

func tooLarge() error {
	return fault.New(fault.TooLarge, "an RPC message is over %d MiB", MaxMessageBytes>>20).
		Then("pass large data as a file")
}

// CheckDepth refuses JSON that nests deeper than MaxDepth.
func CheckDepth(data []byte) error {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch char := data[i]; {
		case inString && char == '\\':
			i++
		case char == '"':
			inString = !inString
		case inString:
		case char == '[' || char == '{':
			depth++
			if depth > MaxDepth {
				return fault.New(fault.TooLarge, "JSON is nested more than %d deep", MaxDepth).
					Then("flatten it, or pass it as a string")
			}
		case char == ']' || char == '}':
			depth--
		}
	}
	return nil
}
