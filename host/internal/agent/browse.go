package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed query.bundle.js
var queryBundle string

const (
	maxQueryElements = 100
	queryBudget      = 12_000
	snapshotBudget   = 16_000
)

type gotoArgs struct {
	URL       string `json:"url" jsonschema:"absolute, or relative to the current page"`
	WaitUntil string `json:"waitUntil,omitempty" jsonschema:"load (the default), domcontentloaded, networkidle0 or networkidle2"`
}

type clickArgs struct {
	Selector          string `json:"selector"`
	WaitForNavigation bool   `json:"waitForNavigation,omitempty" jsonschema:"only when the click surely leads to another page"`
	AcceptDialog      bool   `json:"acceptDialog,omitempty" jsonschema:"accept a confirm dialog that the click opens; otherwise it is dismissed"`
}

type typeArgs struct {
	Selector string  `json:"selector"`
	Text     string  `json:"text" jsonschema:"a line break presses Enter"`
	DelayMs  float64 `json:"delayMs,omitempty"`
	Replace  bool    `json:"replace,omitempty" jsonschema:"empty the field first"`
}

type selectorArgs struct {
	Selector string `json:"selector" jsonschema:"CSS"`
}

type snapshotArgs struct {
	Find         string `json:"find,omitempty" jsonschema:"keep only the lines with this text"`
	Within       string `json:"within,omitempty" jsonschema:"the selector of one part of the page"`
	ControlsOnly bool   `json:"controlsOnly,omitempty" jsonschema:"leave out headings and text"`
}

func browserTools() []tool {
	query := func(most int) func(*run, context.Context, *tabs.Page, selectorArgs) (string, error) {
		return func(_ *run, ctx context.Context, page *tabs.Page, args selectorArgs) (string, error) {
			expression := fmt.Sprintf("(%s)()(%s, %d, %d)", queryBundle, plainjson.Must(args.Selector), most, queryBudget)
			found, err := page.Call(ctx, "js", tabs.Args{"expression": expression})
			return string(found), err
		}
	}
	tools := []tool{
		newTool("look", "What a person sees: text, and controls with their refs. Later looks give only what changed.", onPage((*run).look)),
		acting(newTool("goto", "Load a page, and look.", (*run).goTo)),
		acting(newTool("click", "Click an element, and look.", onPage((*run).click))),
		acting(newTool("type", "Type into a field, after what it holds, and look.", onPage((*run).typeText))),
		newTool("url", "The current page's address.", onPage(func(_ *run, ctx context.Context, page *tabs.Page, _ struct{}) (string, error) {
			return page.URL(ctx)
		})),
		newTool("querySelector", "The HTML of the first match, as compact JSON.", onPage(query(1))),
		newTool("querySelectorAll", "The HTML of the matches, as compact JSON.", onPage(query(maxQueryElements))),
		newTool("snapshot", "The page's text and controls, each control with its role, name and ref.", onPage((*run).snapshot)),
	}
	for i := range tools {
		tools[i].browses = true
	}
	return tools
}

func acting(t tool) tool {
	t.acts = true
	return t
}

// onPage makes a tool that needs the current page, and opens that if this run has not.
func onPage[Args any](call func(*run, context.Context, *tabs.Page, Args) (string, error)) func(*run, context.Context, Args) (string, error) {
	return func(r *run, ctx context.Context, args Args) (string, error) {
		if r.page == nil {
			if err := r.restorePage(ctx); err != nil {
				return "", err
			}
		}
		result, err := call(r, ctx, r.page, args)
		r.track(ctx, err)
		return result, err
	}
}

func (r *run) restorePage(ctx context.Context) error {
	if err := r.openPage(ctx); err != nil {
		return err
	}
	r.reopened = r.LastURL != ""
	if r.reopened {
		r.say("Progress: opening " + r.LastURL + " again in a new session")
	}
	if address := cmp.Or(r.LastURL, r.StartURL); address != "" {
		return r.page.Goto(ctx, address, "load")
	}
	return nil
}

func (r *run) openPage(ctx context.Context) (err error) {
	r.browsers.CloseAll(ctx)
	r.browser, err = r.browsers.Create(ctx)
	if err != nil {
		return err
	}
	handle, err := r.browsers.CreatePage(ctx, r.browser)
	if err == nil {
		r.page, err = r.browsers.Page(handle)
	}
	return err
}

// track notes where the agent is, and forgets a page that is gone, so that
// the next tool opens another.
func (r *run) track(ctx context.Context, toolErr error) {
	address, err := r.page.URL(ctx)
	for _, code := range []fault.Code{fault.CodeOf(toolErr), fault.CodeOf(err)} {
		if code == fault.TabGone || code == fault.UnknownSession || code == fault.BrowserGone {
			r.page = r.opener
			r.opener = nil
			return
		}
	}
	if strings.HasPrefix(address, "http") || strings.HasPrefix(address, "file:") {
		r.LastURL = address
	}
}

// beginStep is begin for a step that the model takes by hand.
func (r *run) beginStep(ctx context.Context, deed string) error {
	if id := r.page.SessionID(); !slices.Contains(r.ActedIn, id) {
		r.ActedIn = append(r.ActedIn, id)
	}
	return r.begin(ctx, deed)
}

func (r *run) goTo(ctx context.Context, args gotoArgs) (string, error) {
	address := tabs.Resolve(cmp.Or(r.LastURL, r.StartURL), args.URL)
	if r.page == nil {
		if err := r.openPage(ctx); err != nil {
			return "", err
		}
	}
	if err := r.beginStep(ctx, "goto "+address); err != nil {
		return "", err
	}
	err := r.page.Goto(ctx, address, args.WaitUntil)
	r.track(ctx, err)
	return "Loaded " + cmp.Or(r.LastURL, address), err
}

func (r *run) click(ctx context.Context, page *tabs.Page, args clickArgs) (string, error) {
	if err := r.beginStep(ctx, fmt.Sprintf("click %s on %s", args.Selector, cmp.Or(r.LastURL, r.StartURL))); err != nil {
		return "", err
	}
	effects, err := page.Click(ctx, args.Selector, args.WaitForNavigation)
	if err != nil {
		return "", err
	}
	result := "Clicked. What followed: " + string(plainjson.Must(effects))
	if effects.Dialog != nil {
		if _, err := page.Call(ctx, "handle_dialog", tabs.Args{"accept": args.AcceptDialog}); err != nil {
			return "", err
		}
		result += fmt.Sprintf("\nThe dialog was answered with accept=%t.", args.AcceptDialog)
	}
	if effects.NewTabs != nil {
		if popup, err := r.browsers.Popup(ctx, r.browser, ""); err == nil {
			r.opener = page
			r.page, _ = r.browsers.Page(popup) // just made, so open
			result += "\nThe tools now work in the new tab; a pipeline gets it from webhelm::popup."
		}
	}
	return result, nil
}

func (r *run) typeText(ctx context.Context, page *tabs.Page, args typeArgs) (string, error) {
	if err := r.beginStep(ctx, "type into "+args.Selector); err != nil {
		return "", err
	}
	if args.Replace {
		if _, err := page.Call(ctx, "fill_input", tabs.Args{"selector": args.Selector, "text": ""}); err != nil {
			return "", err
		}
	}
	return "Typed.", page.Type(ctx, args.Selector, args.Text, durations.Milliseconds(args.DelayMs))
}

func (r *run) snapshot(ctx context.Context, page *tabs.Page, args snapshotArgs) (string, error) {
	request := tabs.Args{"interactive_only": args.ControlsOnly, "max_chars": snapshotBudget}
	if args.Find != "" {
		request["find"] = args.Find
	}
	if args.Within != "" {
		request["within"] = args.Within
	}
	raw, err := page.Call(ctx, "snapshot", request)
	if err != nil {
		return "", err
	}
	var text string
	err = json.Unmarshal(raw, &text)
	return text, err
}
