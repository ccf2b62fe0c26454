package helper

import (
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// maxReplayBytes bounds one stored step.
const maxReplayBytes = 64 << 10

// Record is what may be stored of a call.
type Record struct {
	Target       string
	Replay       json.RawMessage
	Unreplayable string
	// Found has the elements that Replay names as targets, by argument.
	Found map[string]target.Found
	// Secret is text that went, or may have gone, into a private field, or that holds a key. It is never stored.
	Secret string
	// Answer is the answer to a prompt, which may be a password and is not stored either.
	Answer string
}

// Record leaves out scripts' source, and typed text that is not known to be public.
func (h *Helper) Record(given Args, traced *trace.Trace) (record Record) {
	replay := Args{}
	record.Found = map[string]target.Found{}
	for _, param := range h.Params {
		value := given[param.Name]
		if value == nil {
			continue
		}
		var text string
		_ = json.Unmarshal(value, &text) // other types name no target
		if record.Target == "" && (param.role == "selector" || param.role == "target") {
			record.Target = text
			if described, isTarget := target.Of(text); isTarget {
				record.Target = described.String()
			}
		}
		switch found, isFound := traced.Found[text]; {
		case param.role == "source":
			record.Unreplayable = "its " + param.Name + " is not stored"
		case param.role == "typed" && (!traced.Public || redact.HoldsKey(text)):
			record.Secret, replay["secret"] = text, json.RawMessage("true")
		case param.role == "answer" && text != "":
			record.Answer, replay["secret_answer"] = text, json.RawMessage("true")
		case param.role == "selector" && isFound && holdsKey(found.Target):
			record.Unreplayable = "its element is known by a key or a card's number"
		case param.role == "selector" && isFound && !found.Tied:
			replay[param.Name], record.Found[param.Name] = quoted(found.Target.AsSelector()), found
		case param.role == "selector" && (isFound || world.IsRef(text)):
			record.Unreplayable = "only its position singles out " + text
		default:
			replay[param.Name] = value
		}
	}
	if record.Unreplayable == "" {
		record.Replay, _ = plainjson.Marshal(replay) // each value is JSON already
	}
	if len(record.Replay) > maxReplayBytes {
		record.Replay, record.Unreplayable = nil, "its arguments are too large to store"
	}
	return record
}

func holdsKey(t target.Target) (holds bool) {
	t.WithTexts(func(text string) string {
		holds = holds || strings.Count(redact.WithoutKeys(text), redact.Mark) > strings.Count(text, redact.Mark)
		return text
	})
	return holds
}
