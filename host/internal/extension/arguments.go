package extension

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// inlineArguments moves those arguments of Runtime.callFunctionOn that hold a
// null into the function's source, because chrome.debugger drops every property
// whose value is null.
func inlineArguments(raw json.RawMessage) json.RawMessage {
	if !bytes.Contains(raw, []byte("null")) {
		return raw
	}
	var params map[string]json.RawMessage
	var function string
	var arguments []map[string]json.RawMessage
	if json.Unmarshal(raw, &params) != nil || json.Unmarshal(params["functionDeclaration"], &function) != nil ||
		json.Unmarshal(params["arguments"], &arguments) != nil {
		return raw
	}
	var assignments bytes.Buffer
	for i, argument := range arguments {
		if argument["objectId"] != nil { // go-rod sends a null value beside it
			continue
		}
		if value := argument["value"]; bytes.Contains(value, []byte("null")) && value[0] != '"' {
			fmt.Fprintf(&assignments, "given[%d] = %s; ", i, value)
			delete(argument, "value")
		}
	}
	if assignments.Len() == 0 {
		return raw
	}
	// The function is evaluated outside the scope of these names, and may end in a comment.
	params["functionDeclaration"] = plainjson.Must(
		"((run) => function (...given) { " + assignments.String() + "return run.apply(this, given); })(" + function + "\n)")
	params["arguments"] = plainjson.Must(arguments)
	return plainjson.Must(params)
}
