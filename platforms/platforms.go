// Package platforms holds what webhelm knows of particular sites: their
// manifests and their built-in actions. An action is handed a Page and nothing
// else, so it cannot start or stop a session, or manage a workspace.
package platforms

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/chatgpt"
	"github.com/webhelm/webhelm/platforms/internal/generic"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
	"github.com/webhelm/webhelm/platforms/internal/wechat"
)

type (
	// Page calls the helpers of one session, by name.
	Page = site.Page
	// Visit is a Page with the runner's hooks.
	Visit = site.Visit
	// Request is an action's config, with the caller's environment and files.
	Request = site.Request
	// Step is a built-in action that is ready to run.
	Step = site.Step
	// Outcome is what a Step returns.
	Outcome = site.Outcome
	// Task is the part of an execution script that a platform checks.
	Task = site.Task
	// Plan is a Task as a profile's adapterConfig and a run's arguments.
	Plan = site.Plan

	// Object reads a decoded JSON config and collects its Issues.
	Object = shape.Object
	// Issue is one broken rule, with its dotted path.
	Issue = shape.Issue

	// Turn is a message for a saved ChatGPT conversation.
	Turn = chatgpt.Turn
	// TurnOrder is the checked config of chatgpt's new-turn.
	TurnOrder = chatgpt.TurnOrder
	// Patience says how long Turn.Send waits for the page.
	Patience = chatgpt.Patience
	// Receipt is the proof that a Turn was sent.
	Receipt = chatgpt.Receipt
)

// Strict reads a value in which null and unknown keys are issues.
func Strict(value any) *Object { return shape.Strict("", value) }

// Lenient reads a value in which null and unknown keys are passed over.
func Lenient(value any) *Object { return shape.Lenient("", value) }

// Invalid returns an invalid_config error that lists the issues, or nil.
func Invalid(issues []Issue) error { return site.Invalid(issues) }

// Clock measures an action's time limits.
type Clock = site.Clock

// WithClock has the actions under ctx use a clock in place of the wall's.
func WithClock(ctx context.Context, clock Clock) context.Context { return site.WithClock(ctx, clock) }

// ReadTurn checks the config of chatgpt's new-turn. Mode is the one given
// beside the config, if any; inSession says whether a session was named.
func ReadTurn(request Request, mode string, inSession bool) (TurnOrder, error) {
	return chatgpt.ReadTurn(request, mode, inSession)
}

// Platform is a site with its actions.
type Platform struct {
	Name    string
	Aliases []string
	// NeedsLogin is the manifest's authentication.required.
	NeedsLogin bool

	manifest  map[string]any
	actions   map[string]string // by ActionName: a relative file, or "builtin"
	fields    []field
	maxImages int
	adapter   site.Adapter // zero unless built in
}

// Builtin returns the platforms that are part of webhelm.
func Builtin() []*Platform {
	var all []*Platform
	for _, adapter := range []site.Adapter{chatgpt.Adapter(), generic.Adapter(), wechat.Adapter()} {
		platform, err := Parse("a built-in manifest", adapter.Manifest)
		if err != nil {
			panic(err)
		}
		platform.adapter = adapter
		all = append(all, platform)
	}
	return all
}

// OfFiles returns a platform without a manifest, whose actions are named as their files are.
func OfFiles(name string, files []string) *Platform {
	p := &Platform{Name: name, manifest: map[string]any{"platform": name}, actions: map[string]string{}}
	for _, file := range files {
		p.actions[ActionName(file)] = file
	}
	return p
}

// ActionName returns an action's name as it is compared, with - for _.
func ActionName(name string) string { return strings.ReplaceAll(name, "_", "-") }

// Profile returns what a writer of content needs of the manifest.
func (p *Platform) Profile() map[string]any {
	profile := map[string]any{}
	for _, key := range []string{
		"platform", "display_name", "aliases", "implementation_status", "media", "fields", "capabilities", "content_mapping", "notes",
	} {
		if value, ok := p.manifest[key]; ok {
			profile[key] = value
		}
	}
	return profile
}

// IsTurn reports whether the action is chatgpt's new-turn, which goes through
// ReadTurn and Turn.Send in place of Prepare.
func (p *Platform) IsTurn(action string) bool {
	return p.adapter.Actions != nil && p.Name == "chatgpt" && ActionName(action) == "new-turn"
}

// Offers returns an error unless Prepare can run the action.
func (p *Platform) Offers(action string) error {
	switch source, listed := p.actions[ActionName(action)]; {
	case !listed:
		return fault.New(fault.UnknownAction, "%s has no action %q", p.Name, action).
			Then("use one of %s", strings.Join(slices.Sorted(maps.Keys(p.actions)), ", "))
	case p.IsTurn(action):
		return fault.New(fault.UnknownAction, "new-turn is not a harness action").Then("use trigger, or `webhelm platform run chatgpt new-turn`")
	case source == builtin && p.adapter.Actions[ActionName(action)] == nil:
		return fault.New(fault.UnknownAction, "webhelm has no built-in action %q for %s", action, p.Name).Then("name a file in the manifest")
	}
	return nil
}

// Action is an action whose config has been checked: a built-in Step, or else
// a File, relative to the platform's folder, with its Config.
type Action struct {
	Step   Step
	File   string
	Config map[string]any
}

// Prepare checks a request without a browser.
func (p *Platform) Prepare(action string, request Request) (Action, error) {
	if err := p.Offers(action); err != nil {
		return Action{}, err
	}
	action = ActionName(action)
	if publishes(action) {
		config, issues := p.checkFields("", request.Config())
		if len(issues) > 0 {
			return Action{}, site.Invalid(issues)
		}
		request.Settings, request.Args = nil, config
	}
	if file := p.actions[action]; file != builtin {
		config := request.Config()
		return Action{File: file, Config: config}, checkMediaPaths(config, request.Path)
	}
	step, err := p.adapter.Actions[action](request)
	return Action{Step: step}, err
}

// Home returns the page at which a person logs in.
func (p *Platform) Home(getenv func(string) string) (string, error) {
	if p.adapter.Home == nil {
		return "about:blank", nil
	}
	return p.adapter.Home(Request{Getenv: getenv})
}

// Settings checks the adapterConfig under key in a profile, and returns it
// with its defaults.
func (p *Platform) Settings(profile *Object, key string) map[string]any {
	if p.adapter.Settings == nil {
		return profile.Map(key)
	}
	var settings map[string]any
	encoded, _ := json.Marshal(p.adapter.Settings(profile.Object(key))) // plain structs, which cannot fail
	_ = json.Unmarshal(encoded, &settings)
	return settings
}

// Compile checks the task of an execution script, whose action the platform Offers.
func (p *Platform) Compile(task Task) (Plan, []Issue) {
	task.Action = ActionName(task.Action)
	if p.adapter.Compile != nil {
		return p.adapter.Compile(task)
	}
	var issues []Issue
	if publishes(task.Action) {
		_, issues = p.checkFields("task.input", task.Input)
	}
	return Plan{Settings: task.Input}, issues
}
