// Package report writes what a session did as one HTML file, which loads nothing and runs nothing.
package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/workspace"
)

var (
	//go:embed report.html
	layout string
	//go:embed report.css
	ownStyle string
)

// shownFields is how many of a write's fields are shown unfolded.
const shownFields = 5

// Run is what a report tells of.
type Run struct {
	Session store.Session
	Story   activity.Story
	Ending  activity.Ending
	// Pictures are by their steps' Began.
	Pictures map[int64]activity.Picture
	// Now is when the report is made. Its zone is that of all times.
	Now time.Time
}

type page struct {
	Title, ID, Made, Policy string
	Style                   template.CSS
	Ending                  activity.Ending
	Facts                   []fact
	Counts                  counts
	Decisions               []sent
	Steps                   []step
	Unfinished              []sent
}

type fact struct{ Name, Text string }

type counts struct{ Steps, FailedSteps, Sent, FailedWrites, Approved, NotSent int }

type step struct {
	activity.Step
	Number      int
	Clock, Took string
	// Page is the address that the step opened or began on, unless it is the same as the step before's.
	Page      string
	Picture   template.URL
	NoPicture string
	Sent      []sent
}

type sent struct {
	activity.Write
	Step             int
	Words, Row       string
	Clock, Waited    string
	Shown, Folded    []write.Field
	Tone, AnswerTone string
}

// Render returns the file.
func Render(run Run) ([]byte, error) {
	colors, err := fs.ReadFile(webhelm.Dashboard(), "extension/shared/colors.css")
	if err != nil {
		return nil, err
	}
	style := strings.ReplaceAll(string(colors)+ownStyle, "\r", "") // a browser hashes it without them
	digest := sha256.Sum256([]byte(style))
	p := &page{
		Title: cmp.Or(run.Session.Settings.ShownName(), "Session "+run.Session.ID), ID: run.Session.ID,
		Made: run.date(run.Now), Style: template.CSS(style), Facts: run.facts(), Ending: run.Ending,
		Policy: "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
	}
	p.addSteps(run)
	p.Unfinished = p.addWrites(run, step{Step: activity.Step{Writes: run.Story.Unfinished}})
	parsed, err := template.New("report").Funcs(template.FuncMap{"text": printing.Printable}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, p)
	return out.Bytes(), err
}

func (p *page) addSteps(run Run) {
	var lastPicture []byte
	var lastPage string
	for i, told := range run.Story.Steps {
		s := step{Step: told, Number: i + 1, Clock: run.clock(told.Time), Took: lasted(told.Duration)}
		address := told.URL
		if strings.HasPrefix(told.Target, "http") && strings.Contains(told.Target, "://") {
			address = told.Target
		}
		if address != lastPage && !activity.IsMark(told.Helper) {
			s.Page, lastPage = address, address
		}
		switch picture := run.Pictures[told.Began]; {
		case picture.JPEG == nil:
			s.NoPicture = picture.WhyNot
		case !bytes.Equal(picture.JPEG, lastPicture):
			s.Picture = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture.JPEG))
			lastPicture = picture.JPEG
		}
		s.Sent = p.addWrites(run, s)
		p.Steps = append(p.Steps, s)
		if activity.IsMark(told.Helper) {
			continue
		}
		p.Counts.Steps++
		if told.Failed {
			p.Counts.FailedSteps++
		}
	}
}

// addWrites counts a step's writes, lists those that met the gate, and returns them all.
func (p *page) addWrites(run Run, s step) (all []sent) {
	for _, w := range s.Writes {
		// Grants and writes that stay held in the background come by the hundred, and are nobody's decision on that write.
		decided := w.Refused() || w.Verdict == activity.Approved || w.Verdict == activity.Expired
		shown := 0
		if decided || w.Verdict == "" {
			shown = min(len(w.Fields), shownFields)
		}
		one := sent{Write: w, Step: s.Number, Words: s.Words, Row: s.Row, Clock: run.clock(w.Time), Shown: w.Fields[:shown], Folded: w.Fields[shown:]}
		if w.Verdict == activity.Approved || w.Verdict == activity.Declined {
			one.Waited = lasted(w.DecidedAt.Sub(w.Time))
		}
		switch {
		case w.Refused():
			one.Tone = "bad"
		case !w.Sent():
			one.Tone = "warn"
		case w.Verdict == activity.Approved:
			one.Tone = "good"
			p.Counts.Approved++
		}
		if w.Sent() {
			p.Counts.Sent++
		} else {
			p.Counts.NotSent++
		}
		if w.Failed() {
			one.AnswerTone = "bad"
			p.Counts.FailedWrites++
		}
		if decided {
			p.Decisions = append(p.Decisions, one)
		}
		all = append(all, one)
	}
	return all
}

func (run Run) facts() []fact {
	row := run.Session
	end, state := row.LastUsedAt, map[store.SessionState]string{store.SessionStopped: "Ended", store.SessionLost: "Ended", store.SessionPaused: "Paused"}[row.State]
	if steps := run.Story.Steps; len(steps) > 0 {
		last := steps[len(steps)-1]
		end = slices.MaxFunc([]time.Time{end, last.Time.Add(last.Duration)}, time.Time.Compare)
	}
	writes := map[workspace.Writes]string{workspace.AllowWrites: "Allowed", workspace.AskWrites: "Ask first", workspace.DenyWrites: "Denied"}
	return slices.DeleteFunc([]fact{
		{"Started", run.date(row.CreatedAt)},
		{"Lasted", lasted(end.Sub(row.CreatedAt))},
		{"State", cmp.Or(state, "Still running")},
		{"Sites", run.sites()},
		{"Writes", writes[row.Settings.Writes]},
		{"Identity", row.Settings.Jar.Identity},
		{"Pictures", run.pictureNote()},
	}, func(f fact) bool { return f.Text == "" })
}

func (run Run) sites() string {
	const most = 8
	var hosts []string
	for _, s := range run.Story.Steps {
		if host := (write.Request{URL: s.URL}).Host(); host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) > most {
		hosts = append(hosts[:most], fmt.Sprintf("and %d more", len(hosts)-most))
	}
	return strings.Join(hosts, ", ")
}

func (run Run) pictureNote() string {
	switch {
	case !run.Session.Settings.Record:
		return "Not recorded"
	case len(run.Pictures) == 0:
		return "No longer kept"
	case len(run.Story.Steps) > 0 && run.Pictures[run.Story.Steps[0].Began].JPEG == nil && run.Pictures[run.Story.Steps[0].Began].WhyNot == "":
		return "The earliest are no longer kept"
	}
	return "After each step that changed the page"
}

func (run Run) date(at time.Time) string {
	return at.In(run.Now.Location()).Format("2 January 2006, 15:04 MST")
}

func (run Run) clock(at time.Time) string { return at.In(run.Now.Location()).Format(time.TimeOnly) }

func lasted(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 0))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}
