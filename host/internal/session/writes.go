package session

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/workspace"
)

func (s *Session) newGate() *gate.Gate {
	shared := s.services
	if s.fixed.ByHand { // every write is the person's
		return gate.New(gate.Config{Unruled: func() workspace.Writes { return "" }, Book: &consent.Book{}, Handover: &s.handover, Typed: s.typed})
	}
	return gate.New(gate.Config{
		Asker:  s.asker(),
		Writes: s.fixed.Writes, Unruled: func() workspace.Writes { return shared.extension.Writes(s.browser.Key()) },
		Book: shared.consent, Inbox: shared.inbox, CanAsk: s.canAsk, Handover: &s.handover, Typed: s.typed, Log: s.recorder.Decide,
	})
}

// gateCall describes a run of a helper to the gate.
func (step *loggedStep) gateCall(deadline time.Time) gate.Call {
	h := step.told.Helper
	return gate.Call{Deadline: deadline, Scripted: h.Scripted, Navigates: h.Group == "Navigating", Looks: h.Name == "look", Words: func() gate.Words {
		return gate.Words{Step: step.told.Done(), Row: step.traced.Row, Value: step.told.Value()}
	}}
}

func (c *call) AskWrite(ctx context.Context, number int, timeout time.Duration) error {
	return c.session.writes.Ask(ctx, number, timeout)
}

func (c *call) CheckGet(url string) error { return c.session.writes.CheckGet(url) }

// NoteWritesChanged is called when the person's rules or grants, or a personal browser's setting for sites with no rule, have changed.
func (m *Manager) NoteWritesChanged() {
	m.services.announce()
	for _, s := range m.all() {
		m.services.tasks.start(s.tabs.Review)
	}
}
