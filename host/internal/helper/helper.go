// Package helper is the table of browser helpers. Each is defined once here;
// its Python binding, command-line form, tool schema and reference derive from that.
package helper

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Session is what helpers need of the session that they run in.
type Session interface {
	// Tab returns the tab that is, or holds, a target; "" is the current tab.
	Tab(ctx context.Context, targetID string) (*page.Tab, error)
	// Describe returns one of the session's tabs; "" is the current one.
	Describe(ctx context.Context, targetID string) (TabInfo, error)
	Tabs(ctx context.Context) ([]TabInfo, error)
	NewTab(ctx context.Context, url string, wait time.Duration) (targetID string, err error)
	SwitchTab(ctx context.Context, targetID string) error
	ActivateTab(ctx context.Context, targetID string) error
	CloseTab(ctx context.Context, targetID string) error
	OfferedTabs(ctx context.Context) ([]TabInfo, error)
	ClaimTab(ctx context.Context, targetID string) error
	KeepTab(ctx context.Context, targetID string) error
	// CheckURL refuses a document that the session may not load.
	CheckURL(ctx context.Context, url string) error
	CDP(ctx context.Context, cdpSessionID, method string, params json.RawMessage) (json.RawMessage, error)
	DrainEvents() []browser.Event
	NextDownload(ctx context.Context, timeout time.Duration) (Downloaded, error)
	// StageFiles makes local files reachable by the browser, and returns its paths for them.
	StageFiles(ctx context.Context, paths []string) ([]string, error)
	// ScreenshotPath names a new file in the state folder.
	ScreenshotPath() string
	Secrets() Secrets
	// WithLogin answers an origin's HTTP authentication in a tab while load runs.
	WithLogin(ctx context.Context, tab *page.Tab, origin, user, password string, load func() error) error
	// AskWrite puts a held write before the person, and waits for their answer.
	AskWrite(ctx context.Context, number int, timeout time.Duration) error
	// CheckGet refuses an address that may be a write, if the session's writes are gated.
	CheckGet(url string) error
	Routines() Routines
	// NameRoutines returns a line that names the routines of an address's site, once in a session.
	NameRoutines(address string) string
	AskHuman(ctx context.Context, message string, timeout time.Duration) error
}

// Helper is one row of the table.
type Helper struct {
	Name, Doc string
	// Group is its heading in the reference.
	Group  string
	Params []Param
	// ReadOnly changes nothing. Destructive may change what a site holds.
	ReadOnly, Destructive bool
	// PressesWith names the parameter that makes a ReadOnly helper send input after all, if there is one.
	PressesWith string
	// Unconfined reaches past the page, so it is not for clients without a shell.
	Unconfined bool
	// Scripted runs the caller's own code, so its effect is unknown.
	Scripted bool
	// Replayed keeps a ReadOnly helper in an exported pipeline: later steps rely on it, or its value is the point.
	Replayed bool
	// ReturnsImage says that the result is the path of a picture.
	ReturnsImage bool
	// ReturnsDownload says that the result is a Downloaded.
	ReturnsDownload bool
	// Uploads gives the page the files that its path names.
	Uploads bool
	// Loads requests an address, which a site may take as an order to change something.
	Loads bool
	// AsksForHelp waits for the person to do what its message says.
	AsksForHelp bool
	// Captures saves the page to a file, and leaves the page as it is.
	Captures bool
	// ReadsTraffic may return requests and raw events.
	ReadsTraffic bool
	// Core is among the few helpers that most tasks need, which a short list of tools keeps.
	Core      bool
	TabEffect TabEffect
	// Follows usually comes right after another call, to show what that one led to.
	Follows bool
	// Composite is no step of its own: those that it runs are logged, gated and paused, each by itself.
	Composite bool

	// negated takes the place of wording when the argument that negation names is false.
	wording, negated wording
	negation         string
	run              func(context.Context, Session, Args) (any, error)
}

// TabEffect is what a helper does to the session's list of tabs.
type TabEffect int

// The effects. SelectsTab changes only which tab is current or in front.
const (
	KeepsTabs TabEffect = iota
	OpensTab
	SelectsTab
	ClosesTab
	// TradesTab takes a tab from the person, or gives them one.
	TradesTab
)

// Param is one argument of a helper, in the order of its signature.
type Param struct {
	Name string
	// Type is string, number, integer, boolean, object, strings (one or a
	// list), tab (an id or a tab dict), place (a selector or a point), points or
	// keywords (all other named arguments).
	Type     string
	Doc      string
	Default  json.RawMessage
	Required bool
	// Obvious says that the name and the helper's Doc explain it, so a brief listing may omit Doc.
	Obvious bool

	role string // selector, typed, chosen, answer, source or target: what the activity log does with it
}

// NamesElement reports whether the parameter takes a selector.
func (p Param) NamesElement() bool { return p.role == "selector" }

// IsSource reports whether the parameter is run as code.
func (p Param) IsSource() bool { return p.role == "source" }

// IsEntered reports whether the parameter is a value that is typed or chosen.
func (p Param) IsEntered() bool { return p.role == "typed" || p.role == "chosen" || p.role == "answer" }

// Table lists the helpers in the order of the reference.
var Table = sync.OnceValue(func() []*Helper {
	return slices.Concat(
		group("Reading", reading()), group("Acting", acting()), group("Navigating", navigating()),
		group("Waiting", waiting()), group("Tabs", tabs()), group("Files", files()), group("Routines", routines()),
		group("Escape hatches", scripting()),
	)
})

func group(name string, helpers []*Helper) []*Helper {
	for _, h := range helpers {
		h.Group = name
	}
	return helpers
}

// Lookup finds a helper. A dash reads as an underscore.
func Lookup(name string) (*Helper, error) {
	name = strings.ReplaceAll(name, "-", "_")
	var near, all []string
	for _, h := range Table() {
		if h.Name == name {
			return h, nil
		}
		all = append(all, h.Name)
		if len(name) > 2 && (strings.Contains(h.Name, name) || strings.Contains(name, h.Name)) {
			near = append(near, h.Name)
		}
	}
	if near == nil {
		near = all
	}
	return nil, fault.New(fault.UnknownHelper, "there is no helper %.60q", name).Then("try %s", strings.Join(near, ", "))
}

// Acts reports whether the helper may change what the session's current tab shows.
func (h *Helper) Acts() bool { return !h.ReadOnly && !h.Captures }

// Repeatable reports whether a call that was broken off may simply be made again.
func (h *Helper) Repeatable(given Args) bool {
	return !h.Acts() && (given[h.PressesWith] == nil || string(given[h.PressesWith]) == "null")
}

// Run calls the helper with arguments from Bind or ParseWords.
func (h *Helper) Run(ctx context.Context, session Session, given Args) (any, error) {
	return h.run(ctx, session, given)
}

// define derives a helper's parameters from the tags of its argument struct:
// json, help, default (JSON; a parameter without one is required), log and obvious.
func define[A, R any](name, doc string, run func(context.Context, Session, A) (R, error)) *Helper {
	h := &Helper{Name: name, Doc: doc}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[A]()) {
		if field.Anonymous {
			continue
		}
		param := Param{Name: field.Tag.Get("json"), Type: typeName(field.Type), Doc: field.Tag.Get("help"), role: field.Tag.Get("log")}
		param.Obvious = field.Tag.Get("obvious") == "true"
		if value, optional := field.Tag.Lookup("default"); optional {
			param.Default = json.RawMessage(value)
		} else {
			param.Required = true
		}
		h.Params = append(h.Params, param)
	}
	h.run = func(ctx context.Context, session Session, given Args) (any, error) {
		var typed A
		encoded, err := plainjson.Marshal(h.withDefaults(given))
		if err == nil {
			err = json.Unmarshal(encoded, &typed)
		}
		if err != nil {
			return nil, fault.From(rpc.DecodeError(err)).Then("call %s", h.Signature())
		}
		return run(ctx, session, typed)
	}
	return h
}

// onTab defines a helper that works on the current tab.
func onTab[A, R any](name, doc string, run func(context.Context, *page.Tab, A) (R, error)) *Helper {
	return define(name, doc, func(ctx context.Context, session Session, given A) (result R, err error) {
		tab, err := session.Tab(ctx, "")
		if err != nil {
			return result, err
		}
		return run(ctx, tab, given)
	})
}

func (h *Helper) readOnly() *Helper     { h.ReadOnly = true; return h }
func (h *Helper) destructive() *Helper  { h.Destructive = true; return h }
func (h *Helper) unconfined() *Helper   { h.Unconfined = true; return h }
func (h *Helper) scripted() *Helper     { h.Scripted = true; return h }
func (h *Helper) replayed() *Helper     { h.Replayed = true; return h }
func (h *Helper) captures() *Helper     { h.Captures = true; return h }
func (h *Helper) readsTraffic() *Helper { h.ReadsTraffic = true; return h }
func (h *Helper) follows() *Helper      { h.Follows = true; return h }
func (h *Helper) composite() *Helper    { h.Composite = true; return h }
func (h *Helper) loads() *Helper        { h.Loads = true; return h }
func (h *Helper) uploads() *Helper      { h.Uploads = true; return h }
func (h *Helper) asksForHelp() *Helper  { h.AsksForHelp = true; return h }
func (h *Helper) core() *Helper         { h.Core = true; return h }
func (h *Helper) returnsImage() *Helper { h.ReturnsImage = true; return h }

func (h *Helper) returnsDownload() *Helper           { h.ReturnsDownload = true; return h }
func (h *Helper) pressesWith(param string) *Helper   { h.PressesWith = param; return h }
func (h *Helper) tabEffect(effect TabEffect) *Helper { h.TabEffect = effect; return h }

// nothing is the result of a helper that has none: null, and None in Python.
type nothing = *struct{}
