package page

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// ConsoleMessage is a call of the console, or an exception that nothing caught.
type ConsoleMessage struct {
	// Type is the console's method, such as "log" or "error".
	Type string `json:"type"`
	Text string `json:"text"`
}

type consoleArgument struct {
	remoteObject
	Preview *struct {
		Properties []struct{ Name, Value string }
	}
}

func (t *Tab) trackConsole(event browser.Event) {
	var message ConsoleMessage
	switch event.Method {
	case "Runtime.consoleAPICalled":
		call := decode[struct {
			Type string
			Args []consoleArgument
		}](event.Params)
		words := make([]string, len(call.Args))
		for i, argument := range call.Args {
			words[i] = argument.words()
		}
		message = ConsoleMessage{call.Type, strings.Join(words, " ")}
	case "Runtime.exceptionThrown":
		thrown := decode[struct{ ExceptionDetails exceptionDetails }](event.Params).ExceptionDetails
		message = ConsoleMessage{"error", "Uncaught " + thrown.summary()}
	default:
		return
	}
	message.Text = shorten(message.Text)
	t.console = bounded(t.console, maxMessages, message)
}

func (a consoleArgument) words() string {
	if a.Preview == nil || a.Subtype != "" && a.Subtype != "array" {
		return a.text()
	}
	var parts []string
	for _, property := range a.Preview.Properties {
		if a.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if a.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Console returns the latest messages, oldest first.
func (t *Tab) Console(ctx context.Context) []ConsoleMessage {
	// One round trip brings in what was logged before the call. A blocked page has nothing more to say.
	_ = t.read(ctx, readTimeout, func(ctx context.Context) error {
		return t.root.Call(ctx, "Runtime.evaluate", json.RawMessage(`{"expression":"0"}`), nil)
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]ConsoleMessage{}, t.console...)
}
