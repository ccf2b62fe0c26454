// Package showing makes a routine of what the person does by hand. Only the popup and the dashboard lead here.
package showing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/session"
)

// Limits of one recording.
const (
	maxSteps = 200
	// maxDeeds also counts the presses and keys that are no steps.
	maxDeeds = 2000
	maxTime  = 30 * time.Minute
	// finishTime is how long a stop waits for the last page, and again for the last write's answer.
	finishTime = 10 * time.Second
)

const checkEvery = 100 * time.Millisecond

type phase string

// A recording goes through these in order.
const (
	starting  phase = "starting"
	recording phase = "recording"
	stopping  phase = "stopping"
	review    phase = "review"
	saved     phase = "saved"
)

// Command is a press of one of a recording's buttons.
type Command struct {
	// Action is "start", "stop", "save" or "discard".
	Action string `json:"action"`
	// Session says which recording is meant. A start has it, with Target, for a tab that the person has offered, and otherwise URL.
	Session string `json:"session"`
	Target  string `json:"target"`
	URL     string `json:"url"`
	saving
}

// Studio has the one recording that there can be at a time. It is safe for concurrent use, and its zero value has none.
type Studio struct {
	sessions *session.Manager
	shelf    routine.Shelf
	life     context.Context
	end      context.CancelFunc
	work     sync.WaitGroup

	// mu also guards the take.
	mu   sync.Mutex
	take *take
}

// take is one recording.
type take struct {
	phase   phase
	session string
	since   time.Time
	tape    *tape
	stop    context.CancelFunc
	// These are set from the review on. Note says why it ended by itself.
	steps   []deed
	values  []Value
	note    string
	routine *routine.Routine
}

// New returns a studio, which the caller must close.
func New(sessions *session.Manager, shelf routine.Shelf) *Studio {
	s := &Studio{sessions: sessions, shelf: shelf}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends a recording, and keeps nothing of it.
func (s *Studio) Close() {
	s.update(s.end)
	s.work.Wait()
}

func (s *Studio) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.sessions.Announce()
}

// Do carries out a command of a browser's popup, or with "" of the dashboard. A start needs a caller in ctx.
func (s *Studio) Do(ctx context.Context, browserKey string, command Command) (err error) {
	if command.Action == "start" {
		return s.start(ctx, browserKey, command)
	}
	s.update(func() {
		switch t := s.take; {
		case t == nil || t.session != command.Session:
			err = fault.New(fault.InvalidArgument, "that recording has gone")
		case command.Action == "stop" && t.phase == recording:
			t.stop()
		case command.Action == "save" && t.phase == review:
			if t.routine, err = command.save(s.shelf, t.steps, t.values); err == nil {
				t.phase, t.steps, t.values = saved, nil, nil
			}
		case command.Action == "discard" && (t.phase == review || t.phase == saved):
			s.take = nil
		}
	})
	return err
}

func (s *Studio) start(ctx context.Context, browserKey string, command Command) (err error) {
	t := &take{phase: starting, since: time.Now(), tape: newTape(s.sessions.Announce)}
	wanted := session.ByHand{Browser: browserKey, ID: command.Session, Target: command.Target, Hear: t.tape.hear}
	if wanted.Target == "" {
		if wanted.URL, err = WebAddress(command.URL); err != nil {
			return err
		}
	}
	s.update(func() {
		if err = s.life.Err(); s.take != nil && s.take.phase != saved {
			err = fault.New(fault.NotAllowed, "there is a recording already").Then("save or discard it first")
		}
		if err == nil {
			s.take = t
			s.work.Add(1)
		}
	})
	if err != nil {
		return err
	}
	owner, err := s.open(ctx, t, wanted)
	if err != nil {
		s.update(func() { s.take = nil })
		s.work.Done()
		return err
	}
	rolling, stop := context.WithCancel(s.life)
	s.update(func() { t.phase, t.session, t.since, t.stop = recording, owner.ID(), time.Now(), stop })
	go func() {
		defer s.work.Done()
		defer stop()
		s.finish(t, owner, wanted.Target != "", t.await(rolling, owner))
	}()
	return nil
}

func (s *Studio) open(ctx context.Context, t *take, wanted session.ByHand) (*session.Session, error) {
	owner, err := s.sessions.StartByHand(ctx, wanted)
	if err != nil {
		return nil, err
	}
	first, err := owner.Tab(ctx, "")
	if err == nil {
		_, err = WebAddress(first.URL())
	}
	if err != nil {
		s.sessions.StopByHand(ctx, owner, wanted.Target != "")
		return nil, err
	}
	t.tape.begin(first.ID(), cmp.Or(wanted.URL, first.URL()), first.URL())
	return owner, nil
}

// await returns when the recording is over, and says why unless the person stopped it.
func (t *take) await(ctx context.Context, owner *session.Session) (note string) {
	check, counted := time.NewTicker(checkEvery), 0
	defer check.Stop()
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-owner.Done():
			return "The recording ended when its session was stopped."
		case <-check.C:
		}
		deeds, _, _ := t.tape.progress()
		switch {
		case len(owner.TabIDs()) == 0:
			return "The recording ended when its tab was closed or taken back."
		case time.Since(t.since) > maxTime:
			return fmt.Sprintf("The recording ended after %.0f minutes. What you did later is not in it.", maxTime.Minutes())
		case deeds >= maxDeeds || deeds > counted && deeds >= maxSteps && len(t.tape.steps()) >= maxSteps:
			return "The recording ended because it was full. What you did later is not in it."
		}
		counted = deeds
	}
}

// finish waits for what the last step began, and gives the person their tabs back.
func (s *Studio) finish(t *take, owner *session.Session, keepTabs bool, note string) {
	s.update(func() { t.phase = stopping })
	t.tape.stopSteps()
	_, tabID, _ := t.tape.progress()
	var after read.Aftermath
	if last, err := owner.Tab(s.life, tabID); err == nil {
		after, _ = read.Settled(s.life, last, finishTime) // without its alerts, a replay only stops sooner
	}
	for deadline := time.Now().Add(finishTime); s.life.Err() == nil && len(owner.TabIDs()) > 0 && time.Now().Before(deadline); time.Sleep(checkEvery) {
		if _, _, waits := t.tape.progress(); !waits {
			break
		}
	}
	if _, _, waits := t.tape.progress(); waits {
		note = strings.TrimSpace(note + " A change that the page sent had no answer yet, so a run will not check it.")
	}
	steps := t.tape.stop(after.Alerts)
	s.sessions.StopByHand(context.WithoutCancel(s.life), owner, keepTabs)
	secrets, _ := s.sessions.Secrets().List() // a password can still be an argument
	s.update(func() {
		t.phase, t.steps, t.values, t.note, t.tape = review, steps, valuesIn(steps, secrets), note, nil
	})
}

// WebAddress checks an address that the person has typed.
func WebAddress(typed string) (string, error) {
	address, err := tab.CleanURL(typed)
	if err != nil || !tab.IsHTTP(address) {
		return "", fault.New(fault.InvalidArgument, "%.80q is no web address", typed).Then("give one such as https://example.com")
	}
	return address, nil
}

// InWords tells the person why a command failed.
func InWords(err error) string {
	failure := fault.From(err)
	next, _, _ := strings.Cut(failure.Next, ":\n") // a list of steps may follow, which they see already
	return strings.TrimSuffix(failure.Cause+"; "+next, "; ")
}
