package graph

import (
	"bytes"
	"encoding/json"
)

// member is one key of a JSON object, in document order.
type member struct {
	key   string
	value json.RawMessage
}

// kindOf names a JSON value's type in the pipeline's own terms.
func kindOf(raw json.RawMessage) string {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 {
		return "nothing"
	}
	switch raw[0] {
	case '{':
		return "object"
	case '[':
		return "list"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

// members lists an object's keys; ok is false for anything but an object.
func members(raw json.RawMessage) (list []member, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		token, err := decoder.Token()
		key, _ := token.(string)
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return nil, false
		}
		list = append(list, member{key, value})
	}
	return list, true
}

// fields is an object by key, or nil for anything else.
func fields(raw json.RawMessage) map[string]json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) != nil {
		return nil
	}
	return object
}

func text(raw json.RawMessage) (value string, ok bool) {
	ok = kindOf(raw) == "string" && json.Unmarshal(raw, &value) == nil
	return value, ok
}
