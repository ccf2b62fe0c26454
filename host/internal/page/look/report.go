package look

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/view"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

// lookReport words one look.
type lookReport struct {
	tab     *page.Tab
	options Options
	seen    sight
	top     *world.Document
	notices []string
}

func (r *lookReport) notice(format string, args ...any) {
	r.notices = append(r.notices, "! "+fmt.Sprintf(format, args...))
}

// addFailures tells of the writes and other requests that failed, and the errors that nothing caught.
func (r *lookReport) addFailures(since time.Time) {
	var writes, requests, thrown []string
	for _, request := range r.tab.Network.Matching(func(request *tab.Request) bool { return request.Changed.After(since) }) {
		describe := func() string {
			return fmt.Sprintf("%s %s %s", request.Method, bounded.Text(r.tab.Relative(request.URL), 120), cmp.Or(statusText(request.Status), request.Error))
		}
		if request.FailedWrite() {
			writes = append(writes, "write failed: "+describe())
		} else if request.Failed() {
			requests = append(requests, "request failed: "+describe())
		}
	}
	for _, message := range r.tab.Console.UncaughtSince(since) {
		thrown = append(thrown, fmt.Sprintf("%q", bounded.Text(message, 200)))
	}
	for _, failures := range [][]string{writes, requests, thrown} {
		failures = slices.Compact(failures)
		for _, failure := range failures[max(0, len(failures)-tab.MaxNotices):] {
			r.notice("%s", failure)
		}
		if len(failures) > tab.MaxNotices {
			r.notice("%d more like these: see network_requests() and console_messages()", len(failures)-tab.MaxNotices)
		}
	}
}

func statusText(status int) string {
	if status < http.StatusBadRequest {
		return ""
	}
	return fmt.Sprint(status)
}

// write also makes this look the one to compare the next with.
func (r *lookReport) write(history *view.History) string {
	head, selection, empty := r.choose(history)
	for _, message := range r.seen.Messages {
		history.Messages = bounded.Append(history.Messages, tab.MaxNotices, message)
	}
	for _, text := range r.tab.Notices.Take() {
		r.notice("%s", text)
	}
	if r.seen.Covered {
		r.notice("an overlay with no text covers the page")
	}
	if challenge, asked := r.tab.Challenge(); asked {
		r.notice("%s", challenge.Advice())
	}
	if r.tab.ShowsPDF() {
		r.notice("this is a PDF: read it with get_text()")
	}
	reserved := utf8.RuneCountInString(strings.Join(slices.Concat(head, r.notices, r.seen.Messages), "\n")) + 20*len(r.seen.Messages) + 2
	narrowed := r.options.Find != "" || r.options.Within != ""
	body := ""
	if !selection.Empty() {
		body = selection.Render(view.Budget{Chars: max(r.options.MaxChars-reserved, 1), Fill: r.options.All || narrowed})
	}
	for _, message := range r.seen.Messages {
		if !view.Mentions(body, message) {
			r.notice("message: %q", message)
		}
	}
	if body == "" && (narrowed || len(r.notices) == 0) {
		body = empty
	}
	lines := slices.DeleteFunc(slices.Concat(head, []string{body}, r.notices), func(line string) bool { return line == "" })
	return view.Cut(strings.Join(lines, "\n"), r.options.MaxChars)
}

// choose returns the lines that lead the look, what it shows, and what to say if that is nothing.
func (r *lookReport) choose(history *view.History) (head []string, selection view.Selection, empty string) {
	seen, address := view.New(r.seen.Lines), r.tab.URL()
	last := history.Of(r.top.Number)
	if address != history.URL || r.seen.Title != last.Title || r.options.All {
		head = append(head, fmt.Sprintf("%q %s", bounded.Text(r.seen.Title, 100), bounded.Text(tab.RelativeTo(history.URL, address), 200)))
	}
	moved := address != history.URL
	history.URL, last.Title = address, r.seen.Title
	switch {
	case r.options.Find != "":
		return head, seen.Find(r.options.Find), "(nothing matches)"
	case r.options.Within != "":
		return head, seen.All(), "(nothing to see)"
	}
	scrolled := r.tab.Settle.TakeScrolled()
	before := last.Page
	if r.seen.Blocked {
		before, last.Layer = last.Layer, seen
		if before == nil || r.options.All {
			head = append(head, "! this blocks the page:")
		} else {
			head = append(head, "! the page is still blocked")
		}
	} else {
		if last.Layer != nil {
			head = append(head, "! what blocked the page has closed")
		}
		last.Page, last.Layer = seen, nil
	}
	if before == nil || r.options.All {
		return head, seen.All(), "(nothing to see)"
	}
	selection, gone := seen.Since(before, view.Comparison{Scrolled: scrolled || moved, Messages: history.Messages, Gone: r.seen.Gone})
	if gone != "" {
		r.notices = slices.Insert(r.notices, 0, "! gone: "+gone)
	}
	return head, selection, "(no change)"
}
