package activity

import (
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

func TestWhichStepsMakeTrouble(t *testing.T) {
	failed := func(code fault.Code) Entry {
		return Entry{Failure: fault.New(code, "no"), Outcome: Doing{Words: "Could not click"}}
	}
	miss, read, look, click := failed(fault.NotFound), Entry{}, Entry{Follows: true}, Entry{SentInput: true}
	const keepsFailing = "Keeps failing: Could not click"
	for name, c := range map[string]struct {
		steps []Entry
		want  string
	}{
		"two failures":             {[]Entry{miss, miss}, ""},
		"three, with reads":        {[]Entry{miss, read, miss, read, read, miss, look, read}, keepsFailing},
		"input works again":        {[]Entry{miss, miss, miss, click}, ""},
		"it goes on reading":       {[]Entry{miss, miss, miss, read, read, read}, ""},
		"the person's own refusal": {[]Entry{miss, failed(fault.Declined), failed(fault.Paused)}, ""},
		"a timeout":                {[]Entry{failed(fault.Timeout), look}, "Timed out: Could not click"},
		"a step after a timeout":   {[]Entry{failed(fault.Timeout), read}, ""},
	} {
		var r Recorder
		for _, step := range c.steps {
			r.health.note(step)
		}
		if got := r.Trouble(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
