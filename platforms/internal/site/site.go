// Package site is what the built-in platforms are made of: the contract of an
// action, and a tab to drive.
package site

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
)

// Page is all that an action has of the browser: the helpers of one session.
type Page interface {
	Call(ctx context.Context, helper string, args any) (json.RawMessage, error)
}

// Visit is one action's use of a page. The runner fills in every field.
type Visit struct {
	Page Page
	// BeforeSend stores the intent to send. The action calls it just before
	// the click that cannot be undone, and does not click if it fails.
	BeforeSend func(ctx context.Context) error
	// KeepOpen asks that the tab outlive the action until the given time.
	KeepOpen func(until time.Time)
	// Screenshot saves the page for a failure report. It returns the path, or
	// "" if the page could not be captured.
	Screenshot func(ctx context.Context) string
}

// Request is what an action is asked to do.
type Request struct {
	// Settings are a profile's adapterConfig, and Args those of one run.
	Settings, Args map[string]any
	// URL is the address that the caller named beside the config, if any.
	URL    string
	Getenv func(name string) string
	// Path resolves a file that the config names, or refuses it.
	Path func(path string) (string, error)
}

// Config returns the settings overlaid with the arguments.
func (r Request) Config() map[string]any {
	config := map[string]any{}
	maps.Copy(config, r.Settings)
	maps.Copy(config, r.Args)
	return config
}

// Outcome is the result of an action that ran to its end.
type Outcome struct {
	// Value encodes as a JSON object.
	Value any
	// Failure is set when the value reports that the aim was not reached.
	Failure *fault.Error
}

// Step is an action whose config has been checked.
type Step func(ctx context.Context, visit Visit) (Outcome, error)

// Action checks a request without a browser, and returns the work to do.
type Action func(request Request) (Step, error)

// Task is the part of an execution script that belongs to the site.
type Task struct {
	Action string
	Target any
	Input  map[string]any
	// MaxConversations is the retention cap, or 0.
	MaxConversations int
}

// Plan is a task in the terms of a profile and a run.
type Plan struct{ Settings, Args map[string]any }

// Adapter is a built-in platform. Only Manifest and Actions are required.
type Adapter struct {
	Manifest string
	// Actions are keyed by their names with - for _.
	Actions map[string]Action
	// Home returns the page at which a person logs in.
	Home func(request Request) (string, error)
	// Settings checks an adapterConfig and returns it with its defaults.
	Settings func(config *shape.Object) any
	// Compile checks a script's task.
	Compile func(task Task) (Plan, []shape.Issue)
}

// Invalid turns issues into an error, or returns nil if there are none.
func Invalid(issues []shape.Issue) error {
	if len(issues) == 0 {
		return nil
	}
	return fault.New(fault.InvalidConfig, "%s", shape.Describe(issues)).Then("correct the config")
}

// Origin returns where a site is served: at the origin in the variable, else
// at that of the request's URL, else at its usual one.
func Origin(request Request, variable, usual string) (string, error) {
	given, source := request.Getenv(variable), variable
	if given == "" {
		given, source = request.URL, "--url"
	}
	if given == "" {
		return usual, nil
	}
	parsed, err := url.Parse(given)
	// A variable that may hold a secret is not stored, so scheduled work would
	// fall back to the live site.
	secret := source == variable && strings.ContainsAny(given, "@?")
	if err != nil || secret || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fault.New(fault.InvalidArgument, "%s is not a plain http or https origin", source).
			Then("give one such as %s", usual)
	}
	return parsed.Scheme + "://" + parsed.Host, nil
}

// OrNull returns a pointer to text, or nil for "", so that an unknown value
// encodes as null.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Collapse reduces each run of white space to one space, and trims the ends.
func Collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// Hashtags returns the tags as they are appended to a text: " #one #two".
func Hashtags(tags []string) string {
	var text strings.Builder
	for _, tag := range tags {
		text.WriteString(" #" + strings.TrimPrefix(tag, "#"))
	}
	return text.String()
}
