package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// site takes each row's item as what to do: fail before the write, be refused after it, or lose its answer.
type site struct {
	*Service
	t *testing.T
	// meet, when set, holds each write until all of its parties are writing.
	meet *sync.WaitGroup

	mu   sync.Mutex
	sent []string
}

func newSite(t *testing.T) *site {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &site{Service: &Service{DB: db}, t: t}
}

type visit struct {
	*site
	dry bool
}

func (visit) Close(context.Context) {}

func (v visit) Run(ctx context.Context, args map[string]string, beforeWrite func(context.Context) error) Outcome {
	ended := func(code fault.Code, wrote bool) Outcome {
		failure := fault.New(code, "no")
		return Outcome{Report: reportOf(failure), Failure: failure, Wrote: wrote, Unanswered: code == fault.Timeout}
	}
	item := args["item"]
	switch {
	case strings.HasPrefix(item, "bad") || beforeWrite(ctx) != nil:
		return ended(fault.NotFound, false)
	case v.dry:
		return ended(fault.WriteDenied, false)
	case v.meet != nil:
		v.meet.Done()
		v.meet.Wait()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sent = append(v.sent, item)
	if code := map[string]fault.Code{"refused": fault.HTTPError, "lost": fault.Timeout}[item]; code != "" {
		return ended(code, true)
	}
	return Outcome{Report: json.RawMessage(`{"ok":true}`), Wrote: true}
}

// expect runs an order, and looks for want in its rows' statuses, the writes that it sent and its error.
func (s *site) expect(order Order, want string) {
	s.t.Helper()
	s.sent, order.Parallel = nil, max(order.Parallel, 1)
	if order.File == "" {
		order.File = "/rows.csv"
	}
	task := Task{
		Name: "add", Params: []Param{{Name: "item"}, {Name: "pass_word", Secret: true}},
		Check: func(args map[string]string) error {
			if item, given := args["item"]; item == "?" || !given {
				return fault.New(fault.InvalidArgument, "no item")
			}
			return nil
		},
		Open: func(context.Context) (Worker, error) { return visit{s, order.Dry}, nil },
	}
	var statuses []string
	summary, err := s.Run(s.t.Context(), task, order, Listener{Progress: func(string) {}, Line: func(line json.RawMessage) {
		var row struct{ Status string }
		if json.Unmarshal(line, &row) != nil || strings.Contains(string(line), "hunter2") {
			s.t.Errorf("printed %s", line)
		}
		statuses = append(statuses, row.Status)
	}})
	if err == nil && summary.Error != nil {
		err = summary.Error
	}
	if got := fmt.Sprint(statuses, s.sent, err); !strings.Contains(got, want) {
		s.t.Errorf("%+v\n got %s\nwant %s", order, got, want)
	}
}

func TestOnlyRowsThatSentNoWriteAreRepeated(t *testing.T) {
	s := newSite(t)
	const text = "Item\na\nbad\na\nrefused\nb\nlost\n"
	s.expect(Order{Text: text, Dry: true}, "[failed failed failed failed failed failed] [] rows_failed")
	s.expect(Order{Text: text, Resume: true}, "no run over rows.csv")
	s.expect(Order{Text: text}, "[done failed done failed done unknown] [a a refused b lost] rows_failed")
	s.expect(Order{Text: text}, "go on with --resume")
	s.expect(Order{Text: text, File: "/copy.csv"}, "go on with --resume")
	s.expect(Order{Text: text, Dry: true}, "[] rows_failed")
	s.expect(Order{Text: text, Resume: true, Identity: "other"}, "same --identity")
	s.expect(Order{Text: strings.Replace(text, "\nb\n", "\nB\n", 1), Resume: true}, "[] [] invalid_argument: what was row 6")
	s.expect(Order{Text: "item\nlost\nmended\nb\na\nrefused\na\n", Resume: true}, "[unknown done done done failed done] [mended]")
	s.expect(Order{Text: "item\na\n", Restart: true}, "[done] [a] <nil>")
	s.expect(Order{Text: "item\na\n", Resume: true}, "[done] [] <nil>")
	s.expect(Order{Text: "item\na\n"}, "[done] [a] <nil>")
}

func TestARunOfFailuresStopsOnce(t *testing.T) {
	s := newSite(t)
	const text = "item\na\nbad1\nbad2\nbad3\nb\n"
	s.expect(Order{Text: text}, "[done failed failed failed failed] [a] not_found: 1 of 5 rows are done, 3 failed and 0 unknown; 1 were not run")
	s.expect(Order{Text: text, Resume: true}, "[done failed failed failed done] [b]")
}

func TestAllRowsAreCheckedFirst(t *testing.T) {
	s := newSite(t)
	for text, want := range map[string]string{
		"item\na\n?":                         "[] [] invalid_argument: row 3 of rows.csv: no item",
		"item;colour\na;b":                   `is headed "colour"`,
		"item,ITEM\na,b":                     "given twice",
		"password\nhunter2":                  "row 2 of rows.csv: no item",
		"Pass Word,# note,ITEM\nhunter2,x,a": "[done] [a] <nil>",
	} {
		s.expect(Order{Text: text}, want)
	}
}

func TestRowsWriteSideBySide(t *testing.T) {
	s := newSite(t)
	s.meet = &sync.WaitGroup{}
	s.meet.Add(4)
	s.expect(Order{Text: "item\na\na\na\na", Parallel: 4}, "[done done done done] [a a a a] <nil>")
}
