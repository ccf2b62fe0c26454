package pause

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// pauseBetween pauses a gate from one time until another, both counted from now.
func pauseBetween(g *Gate, from, until time.Duration) {
	time.AfterFunc(from, func() { g.Set(true) })
	time.AfterFunc(until, func() { g.Set(false) })
}

func TestLimits(t *testing.T) {
	const second = time.Second
	for name, tc := range map[string]struct {
		own, from, until, endsAt time.Duration
		code                     fault.Code
	}{
		"a default stands still":             {0, 2 * second, 62 * second, 65 * second, fault.Timeout},
		"a default runs on after Max":        {0, 2 * second, time.Hour, Max + 5*second, fault.Paused},
		"the caller's own runs on":           {5 * second, 2 * second, 62 * second, 5 * second, fault.Paused},
		"the caller's own outlasts a pause":  {5 * second, 2 * second, 3 * second, 5 * second, fault.Timeout},
		"a pause after the end is too late ": {0, 6 * second, 7 * second, 5 * second, fault.Timeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, began := NewGate(t.Context()), time.Now()
				ctx, cancel := WithLimit(t.Context(), tc.own, 5*second, nil)
				defer cancel()
				// The gate comes after the limit, as that of a pipeline's session does.
				inner, stop := context.WithCancel(With(ctx, g))
				defer stop()
				pauseBetween(g, tc.from, tc.until)
				<-inner.Done()
				if took, code := time.Since(began), fault.CodeOf(context.Cause(inner)); took != tc.endsAt || code != tc.code {
					t.Errorf("ended after %s with %s, want %s and %s", took, code, tc.endsAt, tc.code)
				}
				if !errors.Is(inner.Err(), context.DeadlineExceeded) {
					t.Errorf("a derived context ended with %v", inner.Err())
				}
			})
		})
	}
}

func TestTheClockStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate(t.Context())
		ctx, cancel := WithTimeout(With(t.Context(), g), Unlimited)
		defer cancel()
		began := Now(ctx)
		pauseBetween(g, time.Second, time.Minute)
		time.Sleep(time.Minute + time.Second)
		if passed := Now(ctx).Sub(began); passed != 2*time.Second {
			t.Errorf("%s have passed", passed)
		}
	})
}

func TestHowLongAPauseIsBorne(t *testing.T) {
	for own, want := range map[time.Duration]time.Duration{0: Max + time.Second, 30 * time.Second: 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			g, began := NewGate(t.Context()), time.Now()
			var deadline time.Time
			if own > 0 {
				deadline = began.Add(own)
			}
			ctx, cancel := FailIfPausedPast(With(t.Context(), g), deadline)
			defer cancel()
			time.Sleep(time.Second)
			g.Set(true)
			if _, err := Wait(ctx); fault.CodeOf(err) != fault.Paused || time.Since(began) != want {
				t.Errorf("with a timeout of %s: %v after %s", own, err, time.Since(began))
			}
		})
	}
}

func TestNothingPassesTheGateOfAStoppedSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		life, end := context.WithCancelCause(t.Context())
		g, stopped := NewGate(life), errors.New("stopped")
		g.Set(true)
		time.AfterFunc(time.Second, func() { end(stopped) })
		if _, err := Wait(With(t.Context(), g)); !errors.Is(err, stopped) {
			t.Errorf("got %v", err)
		}
	})
}
