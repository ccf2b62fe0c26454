package feed

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/store"
)

func read(t *testing.T, f *Feed, cursor, want string) (events []Event, next string) {
	t.Helper()
	events, next = f.Read(cursor)
	var got []string
	for _, event := range events {
		got = append(got, strings.TrimSpace(fmt.Sprint(event.Type, " ", event.Session.ID)))
	}
	if strings.Join(got, ", ") != want {
		t.Fatalf("after %q came %q, want %q", cursor, got, want)
	}
	return events, next
}

func withInbox() (*Feed, *inbox.Inbox, func(session string) string) {
	f, box := New(), &inbox.Inbox{}
	box.OnChange = func() { f.SyncRequests(box) }
	return f, box, func(session string) string {
		return box.Post(inbox.Request{Session: session, Approval: &inbox.Approval{Picture: []byte("jpeg")}}, func(context.Context, inbox.Answer) error { return nil })
	}
}

func TestASessionsEventsComeOnceAndInOrder(t *testing.T) {
	f, box, ask := withInbox()
	_, start := read(t, f, "", "")
	f.Start(Session{ID: "a"})
	f.Resume(Session{ID: "b"})
	f.AddStep(store.Step{SessionID: "b"})
	id := ask("a")
	if listed, _ := box.Find(id); listed.Approval.Picture == nil {
		t.Error("the inbox has lost its picture")
	}
	box.Tell("subject", "A schedule", "failed")
	box.Withdraw(id)
	f.Stop("a", "its browser exited")
	f.Stop("a", "")
	f.AddStep(store.Step{SessionID: "a"})
	events, end := read(t, f, start, "started a, step b, request a, request_gone a, stopped a")
	read(t, f, events[2].Cursor, "request_gone a, stopped a")
	read(t, f, end, "")
}

func TestAReaderIsToldOfAGap(t *testing.T) {
	f, _, ask := withInbox()
	_, start := f.Read("")
	ask("a")
	ask("b")
	f.Start(Session{ID: "c"})
	events, _ := read(t, f, "", "request a, request b")
	read(t, f, events[0].Cursor, "missed, request a, request b")
	read(t, f, events[1].Cursor, "")

	_, foreign := New().Read("")
	events, _ = read(t, f, foreign, "missed, request a, request b, started c")
	read(t, f, events[0].Cursor, "request a, request b, started c")
	for _, cursor := range []string{f.epoch + ".x", f.epoch + ".-1", f.epoch + ".4"} {
		read(t, f, cursor, "missed, request a, request b")
	}
	var recent string
	for n := range 2 * maxKept {
		if n == maxKept {
			_, recent = f.Read("")
		}
		f.AddStep(store.Step{SessionID: "c"})
	}
	read(t, f, start, "missed, request a, request b")
	read(t, f, foreign, "missed, request a, request b")
	if events, _ := f.Read(recent); len(events) != maxKept || events[0].Type != Step {
		t.Errorf("a reader who is %d behind got %d events", maxKept, len(events))
	}
}
