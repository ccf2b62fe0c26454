package tabs

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/internal/pause"
)

// Args are a helper's arguments by name.
type Args = map[string]any

// Page is one tab. Each call names it, so it need not be the session's current tab.
type Page struct {
	owner  *browser
	id     string
	closed bool
}

// into runs a helper on a tab, or for "" on the session's current one, and decodes its result.
func into(ctx context.Context, session Session, tabID string, result any, helper string, args Args) error {
	raw, err := session.CallOn(ctx, tabID, helper, args)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// SessionID names the session that the page belongs to.
func (p *Page) SessionID() string { return p.owner.session.ID() }

// Call runs a helper on the page.
func (p *Page) Call(ctx context.Context, helper string, args any) (json.RawMessage, error) {
	return p.owner.session.CallOn(ctx, p.id, helper, args)
}

// Place returns the page's session, and its tab there.
func (p *Page) Place() (Session, string) { return p.owner.session, p.id }

// Into is Call with the result decoded.
func (p *Page) Into(ctx context.Context, result any, helper string, args Args) error {
	return into(ctx, p.owner.session, p.id, result, helper, args)
}

// URL returns the page's address.
func (p *Page) URL(ctx context.Context) (string, error) {
	var current tab
	err := p.Into(ctx, &current, "current_tab", Args{})
	return current.URL, err
}

// Resolve reads address against base, unless it has a scheme or base is no web page.
func Resolve(base, address string) string {
	from, err := url.Parse(base)
	if err != nil || from.Opaque != "" || from.Scheme == "" {
		return address
	}
	to, err := url.Parse(address)
	if err != nil || to.Scheme != "" {
		return address
	}
	return from.ResolveReference(to).String()
}

// Goto loads an address and waits as Puppeteer's waitUntil says.
func (p *Page) Goto(ctx context.Context, address, waitUntil string) error {
	if !slices.Contains([]string{"", "load", "domcontentloaded", "networkidle0", "networkidle2"}, waitUntil) {
		return fault.New(fault.NodeFailed, "waitUntil %q is not load, domcontentloaded, networkidle0 or networkidle2", waitUntil)
	}
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		base, err := p.URL(ctx)
		if err != nil {
			return err
		}
		address = Resolve(base, address)
	}
	if _, err := p.Call(ctx, "goto_url", Args{"url": address}); err != nil {
		return err
	}
	switch waitUntil {
	case "domcontentloaded":
		return nil
	case "networkidle0":
		return p.await(ctx, "wait_for_network_idle")
	case "networkidle2":
		return p.awaitFewRequests(ctx)
	}
	return p.await(ctx, "wait_for_load")
}

// await runs one of the waits that answer false on timeout.
func (p *Page) await(ctx context.Context, helper string) error {
	var reached bool
	if err := p.Into(pause.WithDefaults(ctx), &reached, helper, Args{"timeout": NavigationTimeout.Seconds()}); err != nil || reached {
		return err
	}
	return fault.New(fault.Timeout, "the page was still loading after %s", NavigationTimeout).Then(`use waitUntil "domcontentloaded"`)
}

// awaitFewRequests waits for half a second with at most two requests under way.
func (p *Page) awaitFewRequests(ctx context.Context) error {
	type request struct{ Pending bool }
	lastBusy := time.Now()
	return poll(ctx, "the network did not calm down", func() (bool, error) {
		var requests []request
		err := p.Into(ctx, &requests, "network_requests", Args{})
		if len(slices.DeleteFunc(requests, func(r request) bool { return !r.Pending })) > 2 {
			lastBusy = time.Now()
		}
		return time.Since(lastBusy) >= 500*time.Millisecond, err
	})
}

// place changes with each new document, and with each address within one.
func (p *Page) place(ctx context.Context) (string, error) {
	var place string
	err := p.Into(ctx, &place, "js", Args{"expression": "performance.timeOrigin + location.href"})
	return place, err
}

// Click clicks, and if asked waits until another page has loaded.
func (p *Page) Click(ctx context.Context, selector string, waitForNavigation bool) (effects act.Change, err error) {
	var before string
	if waitForNavigation {
		before, err = p.place(ctx)
		if err != nil {
			return effects, err
		}
	}
	if err := p.Into(ctx, &effects, "click", Args{"selector": selector}); err != nil || !waitForNavigation {
		return effects, err
	}
	switch {
	case effects.LoadError != "":
		return effects, fault.New(fault.NavigationFailed, "the click was made, and the next page failed: %s", effects.LoadError)
	case effects.Dialog != nil || effects.Download != nil || effects.TabClosed:
		return effects, nil // this page is going nowhere for now
	case effects.URL == "":
		if err := poll(ctx, "the click was made, but no navigation followed", func() (bool, error) {
			now, err := p.place(ctx)
			if code := fault.CodeOf(err); code == fault.JSError || code == fault.Timeout {
				return false, nil // the tab is between two documents
			}
			return now != before, err
		}); err != nil {
			return effects, err
		}
	}
	return effects, p.await(ctx, "wait_for_load")
}

// Type appends text to a field. With a delay it presses a key for each
// character; a line break is always the Enter key.
func (p *Page) Type(ctx context.Context, selector, text string, delay time.Duration) error {
	atOnce := ""
	if delay == 0 {
		atOnce, _, _ = strings.Cut(text, "\n")
	}
	if _, err := p.Call(ctx, "fill_input", Args{"selector": selector, "text": atOnce, "clear_first": false}); err != nil {
		return err
	}
	for _, character := range text[len(atOnce):] {
		helper, args := "press_key", Args{"key": string(character)}
		if character == '\n' {
			args["key"] = "Enter"
		} else if character < ' ' || character > '~' {
			helper, args = "type_text", Args{"text": string(character)}
		}
		if _, err := p.Call(ctx, helper, args); err != nil {
			return err
		}
		if err := Pause(ctx, delay); err != nil {
			return err
		}
	}
	return nil
}

// HTML returns the whole document.
func (p *Page) HTML(ctx context.Context) (html string, err error) {
	const whole = "(document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '') + document.documentElement.outerHTML"
	err = p.Into(ctx, &html, "js", Args{"expression": whole})
	return html, err
}

// Close closes the tab.
func (p *Page) Close(ctx context.Context) error {
	_, err := p.Call(ctx, "close_tab", Args{"target": p.id})
	p.closed = err == nil
	return err
}
