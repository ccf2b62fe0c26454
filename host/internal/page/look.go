package page

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/view"
)

// LookOptions narrow a look.
type LookOptions struct {
	Find, Within string
	// All shows the whole page again, and spends the whole budget on it.
	All      bool
	MaxChars int
	Timeout  time.Duration
}

// sight is what the in-page code saw of one document.
type sight struct {
	Lines    []view.Line
	Messages []string
	// Gone has the start of each part that earlier looks passed over, and that has left the page.
	Gone  []string
	Title string
	// Blocked is true when the lines are only those of a dialog or an overlay. Covered is true under one that shows nothing.
	Blocked, Covered bool
}

// Look waits for what the last actions began, and returns what a person would see now.
// After the first look at a document it gives only what differs.
func (r Reader) Look(ctx context.Context, options LookOptions) (string, error) {
	t := r.tab
	var busy string
	err := t.read(ctx, options.Timeout+readTimeout, func(ctx context.Context) (err error) {
		busy, err = t.awaitRest(ctx, options.Timeout)
		return err
	})
	var seen sight
	var top *document
	if err == nil && t.loads.pendingURL() != "" { // Chrome holds calls back until the document comes
		return fmt.Sprintf("! still %s after %s; look() again", busy, options.Timeout), nil
	}
	if err == nil {
		top, err = r.walk(ctx, options.Within, "", func(ctx context.Context, w *walk, start element, found inventory) (err error) {
			given := args{"whole": options.Find != ""}
			if options.Find == "" && options.Within == "" {
				last := t.recent.get()
				given["room"], given["fresh"] = options.MaxChars, options.All || last.doc != start.doc || last.page == nil
			}
			seen, err = w.look(ctx, start, found, given)
			return err
		})
	}
	if dialog := t.dialogs.open(); fault.CodeOf(err) == fault.DialogOpen && dialog != nil {
		return fmt.Sprintf("! %s dialog %.300q: answer with handle_dialog(True) or handle_dialog(False)", dialog.Type, dialog.Message), nil
	}
	if err != nil {
		return "", err
	}
	report := lookReport{tab: t, options: options, seen: seen, top: top}
	if busy != "" {
		report.notice("after %s, still going on: %s", options.Timeout, busy)
	}
	report.addFailures(t.recent.get().lookedAt)
	var text string
	t.recent.read(func(last *recent) {
		text = report.write(last)
		last.lookedAt, last.notices, last.unfinished = time.Now(), nil, busy != ""
		if busy == "" {
			last.began, last.ended, last.typed, last.loaded = time.Time{}, time.Time{}, false, false
		}
	})
	return text, nil
}

// look returns the lines of one document, with those of its frames spliced in.
func (w *walk) look(ctx context.Context, start element, found inventory, given args) (sight, error) {
	var own struct {
		sight
		numbering
	}
	if err := w.run(ctx, start, found, "look", given, &own, &own.numbering); err != nil {
		return sight{}, err
	}
	seen := own.sight
	seen.Lines = make([]view.Line, 0, len(own.Lines))
	for _, line := range own.Lines {
		if line.Frame == "" {
			seen.Lines = append(seen.Lines, line)
			continue
		}
		var inner sight
		doc, found, err := w.enter(ctx, line.Frame)
		if err == nil {
			inner, err = w.look(ctx, element{doc: doc}, found, args{"whole": given["whole"]})
		}
		if ctx.Err() != nil {
			return sight{}, context.Cause(ctx)
		}
		switch address := w.frames.frame(line.Frame).url; {
		case len(inner.Lines) > 0:
		case err == nil && address != "":
			line.Text += " empty"
		case address == "":
			line.Text += " not loaded; scroll_into_view() it"
		default:
			line.Text += " not readable now"
		}
		seen.Lines, seen.Messages = append(seen.Lines, line), append(seen.Messages, inner.Messages...)
		for _, innerLine := range inner.Lines {
			innerLine.Depth, innerLine.InWindow = innerLine.Depth+line.Depth+1, innerLine.InWindow && line.InWindow
			seen.Lines = append(seen.Lines, innerLine)
		}
	}
	return seen, nil
}

// lookReport words one look.
type lookReport struct {
	tab     *Tab
	options LookOptions
	seen    sight
	top     *document
	notices []string
}

func (r *lookReport) notice(format string, args ...any) {
	r.notices = append(r.notices, "! "+fmt.Sprintf(format, args...))
}

// addFailures tells of the requests that failed, and the errors that nothing caught.
func (r *lookReport) addFailures(since time.Time) {
	var requests, thrown []string
	for _, request := range r.tab.network.matching(func(request *Request) bool { return request.failed() && request.changed.After(since) }) {
		requests = append(requests, fmt.Sprintf("request failed: %s %.120s %s",
			request.Method, r.tab.relative(request.URL), cmp.Or(statusText(request.Status), request.Error)))
	}
	for _, message := range r.tab.console.uncaughtSince(since) {
		thrown = append(thrown, fmt.Sprintf("%.200q", message))
	}
	for _, failures := range [][]string{requests, thrown} {
		failures = slices.Compact(failures)
		for _, failure := range failures[max(0, len(failures)-maxNotices):] {
			r.notice("%s", failure)
		}
		if len(failures) > maxNotices {
			r.notice("%d more like these: see network_requests() and console_messages()", len(failures)-maxNotices)
		}
	}
}

func statusText(status int) string {
	if status < http.StatusBadRequest {
		return ""
	}
	return fmt.Sprint(status)
}

// relative leaves out the origin of an address on the tab's own site.
func (t *Tab) relative(address string) string { return relativeTo(t.URL(), address) }

func relativeTo(base, address string) string {
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" {
		return address
	}
	if rest, ok := strings.CutPrefix(address, parsed.Scheme+"://"+parsed.Host+"/"); ok {
		return "/" + rest
	}
	return address
}

// write also makes this look the one to compare the next with.
func (r *lookReport) write(last *recent) string {
	head, selection, empty := r.choose(last)
	for _, message := range r.seen.Messages {
		last.messages = bounded(last.messages, maxNotices, message)
	}
	for _, text := range last.notices {
		r.notice("%s", text)
	}
	if r.seen.Covered {
		r.notice("an overlay with no text covers the page")
	}
	if r.tab.loads.get().mimeType == "application/pdf" {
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
func (r *lookReport) choose(last *recent) (head []string, selection view.Selection, empty string) {
	page, address := view.New(r.seen.Lines), r.tab.URL()
	if last.doc != r.top {
		last.doc, last.page, last.layer, last.title = r.top, nil, nil, ""
	}
	if address != last.url || r.seen.Title != last.title || r.options.All {
		head = append(head, fmt.Sprintf("%.100q %.200s", r.seen.Title, relativeTo(last.url, address)))
	}
	moved := address != last.url
	last.url, last.title = address, r.seen.Title
	switch {
	case r.options.Find != "":
		return head, page.Find(r.options.Find), "(nothing matches)"
	case r.options.Within != "":
		return head, page.All(), "(nothing to see)"
	}
	defer func() { last.scrolled = false }()
	before := last.page
	if r.seen.Blocked {
		before, last.layer = last.layer, page
		if before == nil || r.options.All {
			head = append(head, "! this blocks the page:")
		} else {
			head = append(head, "! the page is still blocked")
		}
	} else {
		if last.layer != nil {
			head = append(head, "! what blocked the page has closed")
		}
		last.page, last.layer = page, nil
	}
	if before == nil || r.options.All {
		return head, page.All(), "(nothing to see)"
	}
	selection, gone := page.Since(before, view.Comparison{Scrolled: last.scrolled || moved, Messages: last.messages, Gone: r.seen.Gone})
	if gone != "" {
		r.notices = slices.Insert(r.notices, 0, "! gone: "+gone)
	}
	return head, selection, "(no change)"
}
