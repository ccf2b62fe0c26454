package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed console.bundle.js
var consoleBundle string

// maxExpanding is how far the expanding of objects may lag behind a page that logs in a loop.
const maxExpanding = 100

// ConsoleMessage is a call of the console, or an exception that nothing caught.
type ConsoleMessage struct {
	// Type is the console's method, such as "log" or "error".
	Type string `json:"type"`
	Text string `json:"text"`
	// EarlierPage is true once the tab has left the page that logged it.
	EarlierPage bool `json:"earlier_page,omitempty"`

	// thrown is when an uncaught error came, and zero for other messages.
	thrown time.Time
	// expanding is the call for its objects' content, until that is answered.
	expanding *browser.Pending
}

// consoleLog remembers the latest messages of a tab and its frames.
type consoleLog struct{ guarded[[]*ConsoleMessage] }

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
		message := &ConsoleMessage{Type: event.Type, Text: strings.Join(words, " ")}
		if c.add(message) {
			c.expand(channel, message, event.Args, words)
		}
	})
	browser.On(channel, func(event *runtime.ExceptionThrownReply) {
		c.add(&ConsoleMessage{Type: "error", Text: "Uncaught " + summaryOf(&event.ExceptionDetails), thrown: time.Now()})
	})
}

// add reports whether the page is keeping up with the requests to expand its messages.
func (c *consoleLog) add(message *ConsoleMessage) (keepsUp bool) {
	message.Text = shorten(message.Text)
	c.update(func(messages *[]*ConsoleMessage) {
		*messages = bounded(*messages, maxMessages, message)
		keepsUp = len(*messages) <= maxExpanding || (*messages)[len(*messages)-1-maxExpanding].expanding == nil
	})
	return keepsUp
}

// expand replaces the previews that leave something out. It asks at once, before the objects change or their page goes.
func (c *consoleLog) expand(channel *browser.Channel, message *ConsoleMessage, arguments []runtime.RemoteObject, words []string) {
	var places []int
	var objects []runtime.CallArgument
	for i, argument := range arguments {
		if hasMore(argument) {
			places, objects = append(places, i), append(objects, runtime.CallArgument{ObjectID: argument.ObjectID})
		}
	}
	if len(objects) == 0 {
		return
	}
	call := runtime.NewCallFunctionOnArgs("function(...a){return (" + consoleBundle + ")()(...a)}").
		SetObjectID(*objects[0].ObjectID).SetArguments(objects).SetReturnByValue(true).SetSilent(true)
	sent := browser.Then(channel, call, func(reply *runtime.CallFunctionOnReply, err error) {
		var texts []string
		if err == nil && json.Unmarshal(reply.Result.Value, &texts) == nil && len(texts) == len(places) {
			for i, place := range places {
				words[place] = texts[i]
			}
		}
		c.read(func(*[]*ConsoleMessage) { message.Text, message.expanding = shorten(strings.Join(words, " ")), nil })
	})
	c.read(func(*[]*ConsoleMessage) { message.expanding = sent })
}

// hasMore reports whether an object holds more than Chrome's preview of it.
func hasMore(object runtime.RemoteObject) bool {
	subtype := orZero(object.Subtype)
	if object.Type != "object" || object.ObjectID == nil {
		return false
	}
	if subtype != "" && subtype != "array" {
		return subtype == "map" || subtype == "set" || subtype == "proxy"
	}
	return object.Preview == nil || object.Preview.Overflow || slices.ContainsFunc(object.Preview.Properties, func(property runtime.PropertyPreview) bool {
		return property.Type == "object" || strings.Contains(orZero(property.Value), "…")
	})
}

func (c *consoleLog) leavePage() {
	c.read(func(messages *[]*ConsoleMessage) {
		for _, message := range *messages {
			message.EarlierPage, message.expanding = true, nil
		}
	})
}

// latest returns copies of the messages.
func (c *consoleLog) latest() []ConsoleMessage {
	copies := []ConsoleMessage{}
	c.read(func(messages *[]*ConsoleMessage) {
		for _, message := range *messages {
			copies = append(copies, *message)
		}
	})
	return copies
}

func (c *consoleLog) uncaughtSince(since time.Time) (texts []string) {
	c.read(func(messages *[]*ConsoleMessage) {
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
func (r Reader) Console(ctx context.Context) []ConsoleMessage {
	// One round trip brings in what was logged before the call. A blocked page has nothing more to say.
	_ = r.tab.read(ctx, readTimeout, func(ctx context.Context) error {
		if err := ping(r.tab.root).Wait(ctx, nil); err != nil {
			return err
		}
		limited, cancel := context.WithTimeout(ctx, frameTimeout)
		defer cancel()
		for _, message := range r.tab.console.latest() {
			if message.expanding != nil {
				_ = message.expanding.Wait(limited, nil) // without an answer the preview stays
			}
		}
		return nil
	})
	return r.tab.console.latest()
}
