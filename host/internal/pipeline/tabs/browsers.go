// Package tabs gives pipelines and the agent Puppeteer's notions of a browser
// and a page, on top of a session's helpers.
package tabs

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Session is the part of a session that pages need.
type Session interface {
	ID() string
	CallOn(ctx context.Context, tabID, helper string, args any) (json.RawMessage, error)
}

// Opener starts a session, or lends one, and says how to be done with it.
type Opener func(ctx context.Context) (session Session, done func(), err error)

// BrowserHandle stands for a session among a pipeline's values.
type BrowserHandle struct {
	Handle string `json:"handle"`
	ID     int    `json:"id"`
}

// PageHandle stands for a tab among a pipeline's values.
type PageHandle BrowserHandle

// Browsers owns the sessions and tabs of one run. It is not safe for concurrent use.
type Browsers struct {
	open     Opener
	browsers []*browser
	pages    []*Page
	blank    *Page
	// shared has one entry for each session, which a lender may hand out twice.
	shared map[Session]*tabSet
}

type browser struct {
	*tabSet
	done func() // nil once closed
}

// tabSet is what is known of one session's tabs.
type tabSet struct {
	session Session
	// spare is the tab that was current at first, until a page is made of it.
	spare string
	// claimed are the tabs that are no popups: those that were there at first, and the pages.
	claimed []string
}

// New returns an empty set, which the caller must end with CloseAll.
func New(open Opener) *Browsers { return &Browsers{open: open, shared: map[Session]*tabSet{}} }

// Create opens a session.
func (b *Browsers) Create(ctx context.Context) (BrowserHandle, error) {
	session, done, err := b.open(ctx)
	if err != nil {
		return BrowserHandle{}, err
	}
	if b.shared[session] == nil {
		set, err := survey(ctx, session)
		if err != nil {
			done()
			return BrowserHandle{}, err
		}
		b.shared[session] = set
	}
	b.browsers = append(b.browsers, &browser{b.shared[session], done})
	return BrowserHandle{"browser", len(b.browsers)}, nil
}

func survey(ctx context.Context, session Session) (*tabSet, error) {
	var current tab
	var open []tab
	err := cmp.Or(into(ctx, session, "", &current, "current_tab", Args{}), into(ctx, session, "", &open, "list_tabs", Args{}))
	set := &tabSet{session: session, spare: current.ID}
	for _, t := range open {
		set.claimed = append(set.claimed, t.ID)
	}
	return set, err
}

func (b *Browsers) browser(handle BrowserHandle) (*browser, error) {
	if handle.ID < 1 || handle.ID > len(b.browsers) || b.browsers[handle.ID-1].done == nil {
		return nil, fault.New(fault.NodeFailed, "the browser is closed").Then("make browser::close depend on the nodes that use it")
	}
	return b.browsers[handle.ID-1], nil
}

// Close ends a session.
func (b *Browsers) Close(handle BrowserHandle) error {
	found, err := b.browser(handle)
	if err != nil {
		return err
	}
	found.done()
	found.done = nil
	return nil
}

// CloseAll ends the sessions that are left.
func (b *Browsers) CloseAll(ctx context.Context) {
	if b.blank != nil {
		_ = b.blank.Close(context.WithoutCancel(ctx)) // or else it closes with its session
		b.blank = nil
	}
	for i := range b.browsers {
		_ = b.Close(BrowserHandle{ID: i + 1}) // fails only for one that is closed already
	}
}

// tab is an entry of list_tabs.
type tab struct {
	ID  string `json:"target_id"`
	URL string `json:"url"`
}

// CreatePage gives the tab that the session started with, and after that new ones.
func (b *Browsers) CreatePage(ctx context.Context, handle BrowserHandle) (PageHandle, error) {
	owner, err := b.browser(handle)
	if err != nil {
		return PageHandle{}, err
	}
	if spare := owner.spare; spare != "" {
		owner.spare = ""
		return b.claim(owner, spare), nil
	}
	return b.newTab(ctx, owner)
}

func (b *Browsers) newTab(ctx context.Context, owner *browser) (PageHandle, error) {
	var id string
	if err := into(ctx, owner.session, "", &id, "new_tab", Args{}); err != nil {
		return PageHandle{}, err
	}
	return b.claim(owner, id), nil
}

func (b *Browsers) claim(owner *browser, id string) PageHandle {
	owner.claimed = append(owner.claimed, id)
	b.pages = append(b.pages, &Page{owner: owner, id: id})
	return PageHandle{"page", len(b.pages)}
}

// Popup waits for a tab that is not a page yet. Of several it takes the newest
// whose address starts with urlHint, or else the newest.
func (b *Browsers) Popup(ctx context.Context, handle BrowserHandle, urlHint string) (PageHandle, error) {
	owner, err := b.browser(handle)
	if err != nil {
		return PageHandle{}, err
	}
	var popup string
	err = poll(ctx, "no popup opened", func() (bool, error) {
		var open []tab
		err := into(ctx, owner.session, "", &open, "list_tabs", Args{})
		open = slices.DeleteFunc(open, func(t tab) bool { return slices.Contains(owner.claimed, t.ID) })
		slices.Reverse(open)
		if hinted := slices.IndexFunc(open, func(t tab) bool { return strings.HasPrefix(t.URL, urlHint) }); len(open) > 0 {
			popup = open[max(hinted, 0)].ID
		}
		return popup != "", err
	})
	if err != nil {
		return PageHandle{}, err
	}
	return b.claim(owner, popup), nil
}

// Page returns the page behind a handle.
func (b *Browsers) Page(handle PageHandle) (*Page, error) {
	if handle.ID < 1 || handle.ID > len(b.pages) || b.pages[handle.ID-1].closed || b.pages[handle.ID-1].owner.done == nil {
		return nil, fault.New(fault.TabGone, "the page is closed").Then("make the node that closes it depend on those that use it")
	}
	return b.pages[handle.ID-1], nil
}

// Blank returns a page that no node has a handle for, opening it at first use.
func (b *Browsers) Blank(ctx context.Context) (*Page, error) {
	if b.blank != nil {
		return b.blank, nil
	}
	owner, err := b.Create(ctx)
	if err != nil {
		return nil, err
	}
	handle, err := b.newTab(ctx, b.browsers[owner.ID-1]) // a lent session's own tab is for the pipeline
	if err != nil {
		return nil, err
	}
	b.blank, err = b.Page(handle)
	return b.blank, err
}
