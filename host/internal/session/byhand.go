package session

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// pageTimeout is how long a page has to answer as a recording begins or ends.
const pageTimeout = 10 * time.Second

// ByHand describes a session in which the person records a routine. It is paused for good, and refuses every agent.
type ByHand struct {
	// Browser is a browser's key, or "" for the one that sessions use unless told otherwise.
	Browser string
	// ID is the session's, to which the person has offered the tab Target. Without these, a new tab opens at URL.
	ID, Target string
	URL        string
	// Hear gets the events of its tabs, of which nothing is logged. It must not block.
	Hear func(*page.Tab, browser.Event)
}

func beingRecorded() error {
	return fault.New(fault.NotAllowed, "the person is recording a routine in this session").Then("start a session of your own")
}

// StartByHand returns once the person's input in the tab is heard. Only their own buttons may lead here.
func (m *Manager) StartByHand(ctx context.Context, wanted ByHand) (*Session, error) {
	if wanted.Target == "" {
		wanted.ID = newID()
	} else if _, known, _ := m.services.db.SessionReason(ctx, wanted.ID); known || len(wanted.ID) != idDigits {
		return nil, fault.New(fault.InvalidArgument, "%.40q cannot be a new session's id", wanted.ID).Then("press Record again")
	}
	choice := provider.Choice{Browser: wanted.Browser}
	if _, name, _ := strings.Cut(wanted.Browser, ":"); name != "" && provider.IsManaged(wanted.Browser) {
		choice = provider.Choice{Identity: name}
	}
	source, err := m.catalog.Choose(ctx, choice)
	if err != nil {
		return nil, err
	}
	b, now := m.browsers.Use(source), time.Now()
	s, err := m.registerInJar(ctx, store.Session{
		ID: wanted.ID, Workspace: workspace.Default, Browser: b.Key(), State: store.SessionStarting, CreatedAt: now, LastUsedAt: now,
		Settings: store.SessionSettings{Agent: "Your recording", ByHand: true, Transient: true, Jar: store.Jar{Identity: choice.Identity}},
	}, b)
	if err != nil {
		m.browsers.Release(b)
		return nil, err
	}
	s.handover.Record(wanted.Hear)
	if err := s.openByHand(ctx, wanted); err != nil {
		s.stop(ctx, store.NotStarted)
		return nil, err
	}
	return s, nil
}

func (s *Session) openByHand(ctx context.Context, wanted ByHand) (err error) {
	if wanted.Target != "" {
		err = s.claimTab(ctx, wanted.Target, 0)
	} else if err = s.CheckURL(ctx, wanted.URL); err == nil {
		_, err = s.openTab(ctx, wanted.URL, 0)
	}
	if err != nil {
		return err
	}
	tab, err := s.Tab(ctx, "")
	if err != nil {
		return err
	}
	// The first answer brings the page's address, and the second comes after the script that hears the person.
	if err := cmp.Or(awaitPage(ctx, tab), awaitPage(ctx, tab)); err != nil {
		return err
	}
	tab.Doze()
	return s.save(func() {
		if s.row.State == store.SessionStarting {
			s.row.State = store.SessionPaused
			s.gate.Set(true)
		}
	})
}

// TabIDs lists the session's tabs, oldest first.
func (s *Session) TabIDs() []string { return s.tabs.IDs() }

// StopByHand ends such a session. If it began on a tab of the person's, the tabs that they opened stay open too.
func (m *Manager) StopByHand(ctx context.Context, s *Session, keepTabs bool) {
	if keepTabs {
		s.handover.EndRecording()
		for _, id := range s.tabs.IDs() {
			if tab := s.tabs.Attached(id); tab != nil {
				_ = awaitPage(ctx, tab) // a page that is stuck keeps its sign until it is reloaded
			}
			s.tabs.GiveBack(ctx, id)
		}
	}
	s.stop(ctx, "")
}

// awaitPage returns once a page has done all that it was sent.
func awaitPage(ctx context.Context, tab *page.Tab) error {
	return tab.Run(ctx, pageTimeout, func(ctx context.Context) error {
		return tab.Channel().Send(runtime.NewEvaluateArgs("0")).Wait(ctx, nil)
	})
}

// Announce tells those who follow OnChange of a change beside the sessions.
func (m *Manager) Announce() { m.services.announce() }
