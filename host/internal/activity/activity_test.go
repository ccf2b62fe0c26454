package activity

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestScrub(t *testing.T) {
	typed := redact.Passwords{"s3 cr&t~", "admin", "abc"}
	for text, want := range map[string]string{
		"https://a.test/?p=s3+cr%26t%7E":    "https://a.test/?p=***",
		"https://a.test/admin?p=admin":      "https://a.test/admin?p=***",
		"https://a.test/administration/abc": "https://a.test/administration/abc",
		"https://ada:other@a.test/?pwd=x":   "https://ada:***@a.test/?pwd=***",
	} {
		if got := typed.Scrub(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestStepsStoredWithoutWordsGetThem(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for want, step := range map[string]store.Step{
		`Opened example.com/a`:                          {Helper: "start", Outcome: "ok", Target: "https://example.com/a"},
		`Clicked "Export CSV"`:                          {Helper: "click", Outcome: "ok", Target: "e25", Replay: json.RawMessage(`{"selector":"text=Export CSV"}`)},
		`Could not find "Save"`:                         {Helper: "click", Outcome: "not_found", Target: "text=Save"},
		`Typed into the element #email`:                 {Helper: "fill_input", Outcome: "ok", Replay: json.RawMessage(`{"selector":"#email","text":"ada"}`)},
		`The script failed: the code ran into an error`: {Helper: "exec", Outcome: "python_error"},
		`The script was stopped`:                        {Helper: "exec", Outcome: "unknown_session"},
		`Ran a_helper_to_come`:                          {Helper: "a_helper_to_come", Outcome: "ok"},
		`Words that were stored`:                        {Helper: "click", Outcome: "ok", Words: "Words that were stored"},
	} {
		step.SessionID = want
		if err := db.AddActivity(t.Context(), []store.Step{step}); err != nil {
			t.Fatal(err)
		}
		if steps, err := NewLog(db).Steps(t.Context(), want); err != nil || steps[0].Words != want {
			t.Errorf("want %s, got %+v, %v", want, steps, err)
		}
	}
}

func TestNeitherListenersNorTheStoreSeeAPassword(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	log := NewLog(db)
	defer log.Close()
	var heard []store.Step
	log.Listen(func(step store.Step) { heard = append(heard, step) })
	recorder := log.Recorder("a", new(redact.Typed), func() {})
	recorder.Record(Entry{Began: time.Now(), Name: "fill_input", Record: helper.Record{Secret: "hunter22"}})
	recorder.Record(Entry{Began: time.Now(), Name: "goto_url", Record: helper.Record{Target: "/hunter22", Replay: json.RawMessage(`{"url":"/hunter22"}`)}})
	stored, err := log.Steps(t.Context(), "a")
	for _, steps := range [][]store.Step{heard, stored} {
		if err != nil || len(steps) != 2 || steps[1].Target != "/***" || string(steps[1].Replay) != `{"secret_url":true}` {
			t.Errorf("got %+v, %v", steps, err)
		}
	}

	failure := fault.New(fault.Timeout, "the page stopped answering")
	recorder.Record(Entry{Name: "fill_input", Record: helper.Record{Secret: "half-typed"}, Failure: failure, SentInput: true})
	recorder.Record(Entry{Name: "fill_input", Record: helper.Record{Secret: "London"}, Failure: failure})
	if got := recorder.Scrub("/half-typed/London"); got != "/***/London" {
		t.Errorf("after two failed calls, of which the first sent its text, got %s", got)
	}
}
