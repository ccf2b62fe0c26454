package queue

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/platforms"
)

// bench runs a queue on a fake clock, and lets the test play each delivery.
type bench struct {
	*testing.T
	db       *store.DB
	queue    *Queue
	attempts chan played
	caller   settings.Caller
}

type played struct {
	Attempt
	ctx  context.Context
	done chan error
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		b := &bench{T: t, db: db, attempts: make(chan played, 100)}
		b.open()
		defer func() { b.queue.Close() }()
		test(b)
	})
}

func (b *bench) open() {
	var err error
	b.queue, err = Open(b.Context(), b.db, func(ctx context.Context, attempt Attempt) {
		p := played{attempt, ctx, make(chan error)}
		b.attempts <- p
		select {
		case err := <-p.done:
			attempt.Settle(platforms.Receipt{}, err)
		case <-ctx.Done():
			if ctx.Err() == context.DeadlineExceeded { // a cancelled one is left unsettled, as by a crash
				attempt.Settle(platforms.Receipt{}, ctx.Err())
			}
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) crash() {
	b.queue.Close()
	b.open()
}

func (b *bench) add(thread, message string) string {
	order := platforms.TurnOrder{Turn: platforms.Turn{ThreadID: thread, Message: message}, IdempotencyKey: thread + message}
	item, err := b.queue.Add(settings.With(b.Context(), b.caller), order, "")
	if err != nil {
		b.Fatal(err)
	}
	return item.ID
}

func (b *bench) want(states string) {
	b.Helper()
	synctest.Wait()
	items, _ := b.queue.List(b.Context(), true)
	var got []string
	for _, item := range items {
		got = append(got, string(item.State))
	}
	if strings.Join(got, " ") != states {
		b.Fatalf("got %v, want %s", got, states)
	}
}

func (b *bench) intend() played {
	p := <-b.attempts
	if err := p.BeforeSend(p.ctx); err != nil {
		b.Fatal(err)
	}
	return p
}

func (b *bench) resolve(id, resolution string) {
	if _, err := b.queue.Resolve(settings.With(b.Context(), b.caller), id, resolution); err != nil {
		b.Fatal(err)
	}
}

func TestSentItemHoldsItsThreadForAMinute(t *testing.T) {
	onBench(t, func(b *bench) {
		b.add("a", "1")
		b.add("a", "2")
		b.want("CHECKING QUEUED")
		p := b.intend()
		b.want("SENDING QUEUED")
		p.done <- nil
		time.Sleep(59 * time.Second)
		b.crash()
		b.want("SENT QUEUED")
		time.Sleep(time.Second)
		b.want("SENT CHECKING")
	})
}

func TestFourThreadsAtOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		for thread := range 5 {
			b.add(fmt.Sprint(thread), "1")
			synctest.Wait()
		}
		b.want("CHECKING CHECKING CHECKING CHECKING QUEUED")
		b.intend().done <- nil
		b.want("SENT CHECKING CHECKING CHECKING CHECKING")
	})
}

func TestFailedCheck(t *testing.T) {
	for code, state := range map[fault.Code]string{
		fault.ConversationBusy: "WAITING", fault.ComposerNotFound: "WAITING", fault.NavigationFailed: "WAITING", fault.RateLimited: "WAITING",
		fault.AuthenticationRequired: "BLOCKED", fault.ThreadLoadFailed: "BLOCKED", fault.ThreadRedirectMismatch: "BLOCKED",
	} {
		onBench(t, func(b *bench) {
			b.add("a", "1")
			b.add("a", "2")
			(<-b.attempts).done <- fault.New(code, "no")
			time.Sleep(59 * time.Second)
			b.want(state + " QUEUED")
			time.Sleep(time.Second)
			b.want(strings.Replace(state, "WAITING", "CHECKING", 1) + " QUEUED")
		})
	}
}

func TestExpiredLeaseCannotSend(t *testing.T) {
	onBench(t, func(b *bench) {
		b.add("a", "1")
		p := <-b.attempts
		time.Sleep(120 * time.Second)
		b.want("WAITING")
		time.Sleep(60 * time.Second)
		b.want("CHECKING")
		if p.BeforeSend(b.Context()) == nil {
			b.Error("the old claim stored an intent")
		}
	})
}

func TestAnythingAfterTheIntentIsUncertain(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.add("a", "1")
		b.add("a", "2")
		b.intend().done <- fault.New(fault.ConversationBusy, "no")
		time.Sleep(time.Hour)
		b.want("UNCERTAIN QUEUED")

		b.resolve(id, "retry")
		<-b.attempts
		b.crash()
		b.intend()
		b.crash()
		time.Sleep(time.Hour)
		b.want("UNCERTAIN QUEUED")

		b.resolve(id, "cancel")
		b.want("CANCELLED CHECKING")
		if _, err := b.queue.Resolve(b.Context(), id, "retry"); fault.CodeOf(err) != fault.NotAllowed {
			b.Errorf("a finished item was resolved: %v", err)
		}
	})
}

func TestSecretIsNotStored(t *testing.T) {
	onBench(t, func(b *bench) {
		const secret = "ws://browser.test/?key=s3cret"
		b.caller.Env = []string{"BU_CDP_WS=" + secret}
		id := b.add("a", "1")
		used := func() string { return settings.From((<-b.attempts).ctx).Get("BU_CDP_WS") }
		if used() != secret {
			b.Error("the first daemon lost the secret")
		}
		b.crash()
		b.want("BLOCKED")
		if item, _ := b.db.QueueItem(b.Context(), id); strings.Contains(string(item.Job), "s3cret") || !strings.Contains(item.LastError, "BU_CDP_WS") {
			b.Errorf("stored %s with the error %q", item.Job, item.LastError)
		}
		if b.resolve(id, "retry"); used() != secret {
			b.Error("the retry lacks the secret")
		}
	})
}
