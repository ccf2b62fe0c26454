package session

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/sharing"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/workspace"
)

const (
	idleVariable       = "BROWSER_WORKSPACE_SESSION_IDLE_TTL_SECONDS"
	defaultIdleSeconds = 7200
	maxIdleSeconds     = 1e9

	noExtension = "the webhelm extension is not connected in this browser, so there are no tab groups and no popup; ownership and capacity work as usual"
)

// Options say how to start a session. The caller in the context adds its
// environment, its allowed hosts, its identity and its confinement.
type Options struct {
	Workspace, URL string
	// Name stands for the id until the session is stopped.
	Name string
	// Browser is "managed", "personal", "personal:NAME" or "grid".
	Browser string
	// Wait is how long to queue for room in the workspace.
	Wait time.Duration
	// Allow narrows the caller's and the workspace's hosts.
	Allow []string
	// Writes counts if it is stricter than the caller's and the workspace's.
	Writes string
	// Endpoint is a ws:// or http:// CDP address to use in place of Browser.
	Endpoint string
	// Profile is the folder of a harness profile, whose running browser to use in place of Browser.
	Profile string
	// Transient marks a session that nobody could stop after a daemon crash, so that the next daemon does.
	Transient bool
	// Identity names the cookie jar to use. Isolated asks for an empty one that ends with the session.
	Identity string
	Isolated bool
	// Offered starts on the newest tab that the person has offered, in place of a new one.
	Offered bool
	// Record keeps a picture of each step.
	Record bool
}

// Start opens a tab and returns once its page has loaded. A start that fails leaves nothing behind.
func (m *Manager) Start(ctx context.Context, options Options) (*Session, error) {
	began := time.Now()
	url, err := tab.CleanURL(cmp.Or(options.URL, "about:blank"))
	if err != nil {
		return nil, err
	}
	row, err := m.planSession(ctx, options)
	if err == nil {
		err = m.services.checkURL(ctx, row.Settings, url)
	}
	if err != nil {
		return nil, err
	}
	var offer sharing.Offer
	if options.Offered {
		if options.URL != "" {
			return nil, fault.New(fault.InvalidArgument, "an offered tab is taken as it stands, so it has no first URL").Then("leave out the URL")
		}
		if offer, err = m.browsers.NewestOffer(ctx, options.Browser); err != nil {
			return nil, err
		}
		options.Browser, url = offer.Browser, offer.URL
	}
	source, err := m.catalog.Choose(ctx, provider.Choice{
		Browser: options.Browser, Endpoint: options.Endpoint, Profile: options.Profile, Identity: row.Settings.Jar.Identity,
	})
	if err != nil {
		return nil, err
	}
	m.freeName(ctx, options.Name)
	b := m.browsers.Use(source)
	row.Browser = b.Key()
	row.Settings.Transient = options.Transient || b.Can().Disposable
	s, err := m.registerInJar(ctx, row, b)
	if err != nil {
		m.browsers.Release(b)
		return nil, err
	}
	began = s.recorder.NoteStep(began, "")
	if err := s.open(ctx, url, offer.TargetID, options.Wait); err != nil {
		s.stop(ctx, store.NotStarted)
		return nil, err
	}
	m.services.feed.Start(inFeed(row))
	if s.ctx.Err() != nil { // it ended before the feed knew of it
		m.services.feed.Stop(s.id, s.snapshot().Reason)
	}
	replay, _ := plainjson.Marshal(map[string]string{"url": url}) // a string always encodes
	tabID := s.snapshot().CurrentTab
	s.recorder.Record(activity.Entry{Began: began, Name: "start", Tab: tabID, URL: s.tabs.URL(tabID), Record: helper.Record{Target: url, Replay: replay},
		Seen: activity.Seen{After: activity.Page{URL: s.tabs.URL(tabID)}}, Result: s.firstPage(tabID)})
	s.keepPicture(ctx, began, tabID)
	m.services.announce()
	return s, nil
}

func (m *Manager) planSession(ctx context.Context, options Options) (row store.Session, err error) {
	caller, err := settings.Require(ctx)
	if err != nil {
		return row, err
	}
	if err := checkName(options.Name); err != nil {
		return row, err
	}
	idle, err := idleSeconds(caller)
	if err != nil {
		return row, err
	}
	in, err := caller.InWorkspace(options.Workspace)
	if err != nil {
		return row, err
	}
	now := time.Now()
	row = store.Session{
		ID:        newID(),
		Workspace: cmp.Or(in.Workspace, workspace.Default),
		State:     store.SessionStarting, CreatedAt: now, LastUsedAt: now,
		Settings: store.SessionSettings{Name: options.Name, Agent: AgentOf(ctx), Roots: caller.Roots, IdleSeconds: idle, Record: options.Record || caller.Record},
	}
	var chosen workspace.Workspace
	m.services.ledger.Read(func(record *workspace.Ledger) { chosen, err = record.Get(row.Workspace) })
	row.Settings.Allow = chosen.Allow
	for _, narrower := range [][]string{caller.Allow, options.Allow} {
		if err == nil {
			row.Settings.Allow, err = row.Settings.Allow.Narrow(narrower)
		}
	}
	row.Settings.Writes = chosen.Writes
	for _, given := range []string{caller.Writes, options.Writes} {
		writes, invalid := workspace.ParseWrites(given)
		row.Settings.Writes, err = workspace.Strictest(row.Settings.Writes, writes), cmp.Or(err, invalid)
	}
	if err == nil {
		row.Settings.Jar, err = chooseJar(options, caller, chosen)
	}
	return row, err
}

func idleSeconds(caller settings.Caller) (float64, error) {
	given := strings.TrimSpace(caller.Get(idleVariable))
	if given == "" {
		return defaultIdleSeconds, nil
	}
	seconds, err := strconv.ParseFloat(given, 64)
	if err != nil || seconds < 0 || math.IsNaN(seconds) {
		return 0, fault.New(fault.InvalidArgument, "%s is %.40q", idleVariable, given).Then("set it to a number of seconds; 0 is never")
	}
	return min(seconds, maxIdleSeconds), nil
}

// open gets the first tab: the offered one if there is an id, or else a new one at url.
func (s *Session) open(ctx context.Context, url, offeredID string, wait time.Duration) error {
	ctx, finish, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer finish()
	if offeredID != "" {
		err = s.claimTab(ctx, offeredID, wait)
	} else {
		opening := gate.Call{Words: func() gate.Words { return gate.Words{Step: "Opened " + consent.HostOf(url)} }}
		_, err = s.writes.Run(ctx, opening, func(ctx context.Context) (any, error) { return s.openTab(ctx, url, wait) })
	}
	if err != nil {
		return err
	}
	warning := ""
	if !s.browser.AwaitExtension(ctx) {
		warning = noExtension
	}
	err = s.save(func() {
		if s.row.State == store.SessionStarting {
			s.row.State, s.warning = store.SessionActive, warning
		}
	})
	if err != nil {
		return err
	}
	s.watchIdle()
	return context.Cause(ctx)
}

// checkURL applies every limit on what a session may load.
func (s *services) checkURL(ctx context.Context, fixed store.SessionSettings, url string) error {
	return cmp.Or(
		workspace.CheckBrowserURL(url),
		settings.From(ctx).CheckURL(url),
		settings.Caller{Roots: fixed.Roots}.CheckURL(url),
		fixed.Allow.Check(url),
		s.consent.Check(url),
	)
}
