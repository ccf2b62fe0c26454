package session

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/store"
)

// tabOwner implements sharing.Owner.
type tabOwner struct{ *Session }

func (o tabOwner) Row() store.Session { return o.snapshot() }
func (o tabOwner) Ended() error       { return context.Cause(o.ctx) }
func (o tabOwner) MarkLost() bool     { return o.markLost() }
func (o tabOwner) NoteUnheard()       { o.recorder.NoteUnheard() }

func (o tabOwner) SetBrowserRun(run string) error {
	return o.save(func() { o.row.Settings.BrowserRun = run })
}

func (o tabOwner) PageConfig(tabID string) page.Config {
	return page.Config{
		Refs: o.refs, Typed: o.typed, Handover: &o.handover, Shims: shim.Config{Clipboard: &o.clipboard},
		Config: tab.Config{
			OnEvent: func(event browser.Event) {
				o.recorder.Hear(tabID, event, o.personHasIt)
				o.recorder.HearUngated(tabID, event, o.writes.Active, o.personHasIt)
				o.events.Publish(event)
			},
			OnAttach: func(channel *browser.Channel) { o.attachments.Publish(Attached{TabID: tabID, Channel: channel}) },
		},
	}
}

// openTab makes a new tab current once its page has loaded.
func (s *Session) openTab(ctx context.Context, url string, wait time.Duration) (string, error) {
	id, err := s.tabs.Open(ctx, url, wait)
	if err != nil {
		return "", err
	}
	if _, err := s.makeCurrent(id); err != nil {
		_ = s.closeTab(context.WithoutCancel(ctx), id) // if this fails too, the session's stop closes it
		return "", err
	}
	return id, nil
}

func (s *Session) closeTab(ctx context.Context, targetID string) error {
	id, err := s.tabs.Find(targetID)
	if err == nil {
		err = s.tabs.Close(ctx, id)
	}
	if err == nil {
		s.leaveCurrent(id)
	}
	return err
}

// makeCurrent returns the id of the tab that is, or contains, the target.
func (s *Session) makeCurrent(targetID string) (string, error) {
	tabID, err := s.tabs.Find(targetID)
	if err != nil {
		return "", err
	}
	open := s.tabs.IDs()
	return tabID, s.save(func() {
		s.earlier = slices.DeleteFunc(append(s.earlier, s.row.CurrentTab), func(id string) bool {
			return id == tabID || !slices.Contains(open, id)
		})
		s.row.CurrentTab = tabID
	})
}

// leaveCurrent goes back to the tab that was current before one that has left the session.
func (s *Session) leaveCurrent(goneID string) {
	open := s.tabs.IDs()
	s.saveOrLog(func() {
		candidates := slices.DeleteFunc(slices.Concat(open, s.earlier), func(id string) bool { return !slices.Contains(open, id) })
		if s.row.CurrentTab == goneID && len(candidates) > 0 {
			s.row.CurrentTab = candidates[len(candidates)-1]
		}
	})
}
