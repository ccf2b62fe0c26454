package tab

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/bounded"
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

// Console remembers the latest messages of a tab and its frames.
type Console struct{ guarded[[]*ConsoleMessage] }

func newConsole(changes *signal) *Console {
	log := &Console{}
	log.changes = changes
	return log
}

func (c *Console) listen(channel *browser.Channel) {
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
		c.add(&ConsoleMessage{Type: "error", Text: "Uncaught " + SummaryOf(&event.ExceptionDetails), thrown: time.Now()})
	})
}

// add reports whether the page is keeping up with the requests to expand its messages.
func (c *Console) add(message *ConsoleMessage) (keepsUp bool) {
	message.Text = shorten(message.Text)
	c.Update(func(messages *[]*ConsoleMessage) {
		*messages = bounded.Append(*messages, maxMessages, message)
		keepsUp = len(*messages) <= maxExpanding || (*messages)[len(*messages)-1-maxExpanding].expanding == nil
	})
	return keepsUp
}

// expand replaces the previews that leave something out. It asks at once, before the objects change or their page goes.
func (c *Console) expand(channel *browser.Channel, message *ConsoleMessage, arguments []runtime.RemoteObject, words []string) {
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
		c.withLock(func(*[]*ConsoleMessage) { message.Text, message.expanding = shorten(strings.Join(words, " ")), nil })
	})
	c.withLock(func(*[]*ConsoleMessage) { message.expanding = sent })
}

// hasMore reports whether an object contains more than Chrome's preview of it.
func hasMore(object runtime.RemoteObject) bool {
	subtype := browser.OrZero(object.Subtype)
	if object.Type != "object" || object.ObjectID == nil {
		return false
	}
	if subtype != "" && subtype != "array" {
		return subtype == "map" || subtype == "set" || subtype == "proxy"
	}
	return object.Preview == nil || object.Preview.Overflow || slices.ContainsFunc(object.Preview.Properties, func(property runtime.PropertyPreview) bool {
		return property.Type == "object" || strings.Contains(browser.OrZero(property.Value), "…")
	})
}

func (c *Console) leavePage() {
	c.withLock(func(messages *[]*ConsoleMessage) {
		for _, message := range *messages {
			message.EarlierPage, message.expanding = true, nil
		}
	})
}

// latest returns copies of the messages.
func (c *Console) latest() []ConsoleMessage {
	copies := []ConsoleMessage{}
	c.withLock(func(messages *[]*ConsoleMessage) {
		for _, message := range *messages {
			copies = append(copies, *message)
		}
	})
	return copies
}

// UncaughtSince returns the errors that nothing caught.
func (c *Console) UncaughtSince(since time.Time) (texts []string) {
	c.withLock(func(messages *[]*ConsoleMessage) {
		for _, message := range *messages {
			if message.thrown.After(since) {
				texts = append(texts, message.Text)
			}
		}
	})
	return texts
}

func previewOf(object runtime.RemoteObject) string {
	subtype := browser.OrZero(object.Subtype)
	if object.Preview == nil || subtype != "" && subtype != "array" {
		return textOf(object)
	}
	var parts []string
	for _, property := range object.Preview.Properties {
		if subtype == "array" {
			parts = append(parts, browser.OrZero(property.Value))
		} else {
			parts = append(parts, property.Name+": "+browser.OrZero(property.Value))
		}
	}
	if subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// ReadConsole returns the latest messages, oldest first.
func (t *Tab) ReadConsole(ctx context.Context) []ConsoleMessage {
	// One round trip brings in what was logged before the call. A blocked page has nothing more to say.
	_ = t.Run(ctx, DefaultTimeout, func(ctx context.Context) error {
		if err := ping(t.root).Wait(ctx, nil); err != nil {
			return err
		}
		limited, cancel := context.WithTimeout(ctx, FrameTimeout)
		defer cancel()
		for _, message := range t.Console.latest() {
			if message.expanding != nil {
				_ = message.expanding.Wait(limited, nil) // without an answer the preview stays
			}
		}
		return nil
	})
	return t.Console.latest()
}

// SummaryOf is what was thrown, without its stack.
func SummaryOf(details *runtime.ExceptionDetails) string {
	text, _, _ := strings.Cut(textOf(browser.OrZero(details.Exception)), "\n    at ")
	return cmp.Or(text, details.Text)
}

func textOf(object runtime.RemoteObject) string {
	var text string
	if object.Type == "string" && json.Unmarshal(object.Value, &text) == nil {
		return text
	}
	return cmp.Or(browser.OrZero(object.Description), string(object.Value), object.Type)
}
