package page

import (
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// ConsoleMessage is a call of the console, or an exception that nothing caught.
type ConsoleMessage struct {
	// Type is the console's method, such as "log" or "error".
	Type string `json:"type"`
	Text string `json:"text"`

	// thrown is when an uncaught error came, and zero for other messages.
	thrown time.Time
}

// consoleLog remembers the latest messages of a tab and its frames.
type consoleLog struct{ guarded[[]ConsoleMessage] }

func newConsoleLog(changes *signal) *consoleLog {
	log := &consoleLog{}
	log.changes = changes
	return log
}

func (c *consoleLog) listen(channel *browser.Channel) {
	browser.On(channel, func(event *runtime.ConsoleAPICalledReply) {
		words := make([]string, len(event.Args))
		for i, argument := range event.Args {
			words[i] = previewOf(argument)
		}
		c.add(ConsoleMessage{Type: event.Type, Text: strings.Join(words, " ")})
	})
	browser.On(channel, func(event *runtime.ExceptionThrownReply) {
		c.add(ConsoleMessage{Type: "error", Text: "Uncaught " + summaryOf(&event.ExceptionDetails), thrown: time.Now()})
	})
}

func (c *consoleLog) add(message ConsoleMessage) {
	message.Text = shorten(message.Text)
	c.update(func(messages *[]ConsoleMessage) { *messages = bounded(*messages, maxMessages, message) })
}

func (c *consoleLog) uncaughtSince(since time.Time) (texts []string) {
	c.read(func(messages *[]ConsoleMessage) {
		for _, message := range *messages {
			if message.thrown.After(since) {
				texts = append(texts, message.Text)
			}
		}
	})
	return texts
}

func previewOf(object runtime.RemoteObject) string {
	subtype := orZero(object.Subtype)
	if object.Preview == nil || subtype != "" && subtype != "array" {
		return textOf(object)
	}
	var parts []string
	for _, property := range object.Preview.Properties {
		if subtype == "array" {
			parts = append(parts, orZero(property.Value))
		} else {
			parts = append(parts, property.Name+": "+orZero(property.Value))
		}
	}
	if subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Console returns the latest messages, oldest first.
func (r Reader) Console(ctx context.Context) (latest []ConsoleMessage) {
	// One round trip brings in what was logged before the call. A blocked page has nothing more to say.
	_ = r.tab.read(ctx, readTimeout, func(ctx context.Context) error { return ping(r.tab.root).Wait(ctx, nil) })
	r.tab.console.read(func(messages *[]ConsoleMessage) { latest = append([]ConsoleMessage{}, *messages...) })
	return latest
}
