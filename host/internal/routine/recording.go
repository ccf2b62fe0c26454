package routine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/target"
)

// writeWindow is how long after a step, or after a write of its own, a write still counts as that step's doing.
const writeWindow = 1500 * time.Millisecond

// Recorded is a step as it was done, by an agent or by hand.
type Recorded struct {
	Helper string
	// Args are its JSON values by name. Those that name an element are in Found, and those that were not kept in Withheld.
	Args  map[string]any
	Found map[string]target.Found
	// Withheld says of each such argument what it was: a password, an answer or a url.
	Withheld map[string]string
	// Chosen is the whole label of an option that Args names by a part.
	Chosen string
	// Tab names the tab that it worked on, opened or closed, and URL is the page on which it was done.
	Tab, URL string
	Then     Outcome

	// Number and Time place it in its session's log.
	Number int
	Time   time.Time
	// Gap says why it cannot be done again. The steps after it may work all the same, unless it is Needed.
	Gap    string
	Needed bool

	// kept is a step of an earlier routine, which stands as it is.
	kept *Step
}

// Outcome is what followed a recorded step.
type Outcome struct {
	// URL is "" if it is not known.
	URL string
	// Status is that of an error page, and Dialog the text of a dialog.
	Status int
	Dialog string
	Writes []activity.Write
	// Alerts are those that were not there before.
	Alerts []string
}

// Recording returns the steps of a session that a replay must do, or cannot. Looks and failures are left out.
func Recording(story activity.Story) (all []Recorded) {
	seen, writes := make([]activity.Seen, len(story.Steps)), story.Unfinished
	for i, step := range story.Steps {
		seen[i], _ = activity.SeenBy(step)
		writes = slices.Concat(writes, step.Writes)
	}
	slices.SortStableFunc(writes, func(a, b activity.Write) int { return a.Time.Compare(b.Time) })
	current := ""
	for i, step := range story.Steps {
		own := writesOf(story.Steps[i:], seen[i:], writes)
		if recorded, kept := recordedOf(step, seen[i], own, current); kept {
			recorded.Number = i + 1
			all = append(all, recorded)
		}
		current = cmp.Or(step.Tab, current)
	}
	for n := range all {
		first, end := all[n].Number-1, len(story.Steps)
		if at := slices.IndexFunc(all[n+1:], func(later Recorded) bool { return later.Tab == all[n].Tab }); at >= 0 {
			end = all[n+1+at].Number
		}
		if all[n].Then.URL = ""; story.Steps[first].Tab == all[n].Tab {
			all[n].Then.URL, all[n].Then.Alerts = ledTo(story.Steps[first:end], seen[first:end])
		}
	}
	return all
}

// writesOf returns those that began after the first step's input, soon enough, and before any later step's.
func writesOf(steps []activity.Step, seen []activity.Seen, writes []activity.Write) (own []activity.Write) {
	if seen[0].Sent == 0 {
		return nil
	}
	until, next := steps[0].Time.Add(steps[0].Duration+writeWindow), int64(1<<62)
	if at := slices.IndexFunc(seen[1:], func(later activity.Seen) bool { return later.Sent != 0 }); at >= 0 {
		next = seen[1+at].Sent
	}
	first, _ := slices.BinarySearchFunc(writes, seen[0].Sent, func(w activity.Write, sent int64) int { return cmp.Compare(w.Time.UnixMilli(), sent) })
	for _, w := range writes[first:] {
		if w.Time.After(until) || w.Time.UnixMilli() >= next {
			break
		}
		if own = append(own, w); w.Time.Add(writeWindow).After(until) {
			until = w.Time.Add(writeWindow)
		}
	}
	return own
}

// ledTo returns the last that was seen of the first step's tab, before the last step did anything.
func ledTo(steps []activity.Step, seen []activity.Seen) (url string, alerts []string) {
	note := func(page *activity.Page) {
		if page != nil {
			url, alerts = cmp.Or(page.URL, url), append(alerts, page.Alerts...)
		}
	}
	note(&seen[0].After)
	note(seen[0].Settled)
	for i := 1; i < len(steps); i++ {
		if steps[i].Tab != steps[0].Tab {
			continue
		}
		h := traitsOf(steps[i].Helper)
		if note(seen[i].Before); h.Group == "Waiting" && i == len(steps)-1 && !seen[i].GaveUp {
			url = "" // the page may still have been on its way, and the wait has that address
		} else if h.ReadOnly {
			note(&seen[i].After)
			note(seen[i].Settled)
		}
	}
	if before := seen[0].Before; before != nil {
		alerts = slices.DeleteFunc(alerts, func(alert string) bool { return slices.Contains(before.Alerts, alert) })
	}
	slices.Sort(alerts)
	return url, slices.Compact(alerts)
}

// traitsOf returns the helper that a step ran, or the traits of one of the session's own steps.
func traitsOf(name string) *helper.Helper {
	if name == "start" {
		name = "new_tab"
	}
	if h, err := helper.Lookup(name); err == nil {
		return h
	}
	// A script's calls are steps of their own.
	return &helper.Helper{Name: name, ReadOnly: true, Replayed: name != "exec" && name != "stop" && !activity.IsMark(name)}
}

func recordedOf(step activity.Step, seen activity.Seen, writes []activity.Write, current string) (r Recorded, kept bool) {
	h := traitsOf(step.Helper)
	r = Recorded{Helper: h.Name, Tab: step.Tab, URL: step.URL, Time: step.Time, Chosen: seen.Chosen}
	r.Then = Outcome{Status: seen.Status, Dialog: seen.Dialog, Writes: writes}
	if seen.Before != nil {
		r.URL = cmp.Or(seen.Before.URL, r.URL)
	}
	wrote := slices.ContainsFunc(writes, func(w activity.Write) bool { return w.Sent() && isOwn(w, r.URL) })
	gap := func(why string, needed bool) (Recorded, bool) {
		r.Gap, r.Needed = strings.TrimSpace(step.Helper+" "+step.Target)+": "+why, needed
		return r, true
	}
	late := []fault.Code{fault.OutcomeUnknown, fault.InputRejected, fault.Timeout, fault.Cancelled, fault.PageUnresponsive, fault.WriteDenied}
	switch code := fault.Code(step.Outcome); {
	case h.ReadOnly && !h.Replayed, h.TabEffect == helper.SelectsTab, h.Name == "request_write", seen.GaveUp:
		return r, false // each step knows its own tab, and asks for its own writes
	case code == fault.WriteHeld && wrote: // the person said yes after the call had ended
	case h.Destructive && slices.Contains(late, code):
		return gap(fmt.Sprintf("it failed with %s, but may have had an effect", code), wrote)
	case step.Outcome != "ok":
		return r, false
	}
	if json.Unmarshal(step.Replay, &r.Args) != nil {
		// A script mostly reads. A lost click or fill leaves the page as the next steps do not expect.
		return gap(cmp.Or(step.Unreplayable, "it was not recorded"), !h.ReadOnly && !h.Scripted || wrote)
	}
	if h.Params == nil && len(r.Args) > 0 || h.Group == "" {
		return gap("no helper does this", false)
	}
	if h.Name == "click_at_xy" || h.Name == "drag" && len(seen.Found) < 2 && seen.Sent != 0 {
		return gap("a point does not say what is meant", true)
	}
	r.readArgs(h, seen)
	if h.TabEffect == helper.ClosesTab {
		r.Tab = cmp.Or(step.Target, current)
	}
	return r, true
}

// readArgs moves the stored arguments that are no plain values out of Args.
func (r *Recorded) readArgs(h *helper.Helper, seen activity.Seen) {
	r.Found, r.Withheld = map[string]target.Found{}, map[string]string{}
	withheld := func(mark, name, kind string) {
		if r.Args[mark] != nil && r.Args[name] == nil {
			r.Withheld[name] = kind
		}
	}
	for _, param := range h.Params {
		switch selector, isText := r.Args[param.Name].(string); {
		case param.NamesElement() && isText:
			found := seen.Found[param.Name]
			var described bool
			if found.Target, described = target.Of(selector); !described {
				found.Target = target.Target{Selector: selector}
			}
			r.Found[param.Name] = found
			delete(r.Args, param.Name)
		case param.Name == "text" || param.Name == "key":
			withheld("secret", param.Name, "password")
			withheld("secret_answer", param.Name, "answer")
		case param.Name == "url":
			withheld("secret_url", param.Name, "url")
		case param.Type == "tab":
			delete(r.Args, param.Name)
		}
	}
	for _, mark := range []string{"secret", "secret_answer", "secret_url"} {
		delete(r.Args, mark)
	}
}

// Site is the origin of the page that the step opened, or else of that on which it was done.
func (r Recorded) Site() string {
	address, _ := r.Args["url"].(string)
	return cmp.Or(tab.OriginOf(address), tab.OriginOf(r.URL))
}

// Expect generalises what followed the step. Site is the origin whose addresses need no host, and values are the
// texts that the task entered, from which the site may have made an address.
func (r Recorded) Expect(site string, values []string) (expect Expect) {
	h := traitsOf(r.Helper)
	for _, w := range r.tellingWrites(site) {
		if line := lineOf(w, site, values); !slices.Contains(expect.Writes, line) {
			expect.Writes = append(expect.Writes, line)
		}
	}
	if kind := kindOf(r.Then.URL, site, values); strings.HasPrefix(r.Then.URL, "http") &&
		(loads(h) || h.Group == "Waiting" || expect.Writes != nil || kind != kindOf(r.URL, site, values)) {
		expect.Address = kind
	}
	if expect.Status, expect.Dialog = r.Then.Status, r.Then.Dialog; h.Destructive {
		expect.Alerts = r.Then.Alerts
	}
	return expect
}

func loads(h *helper.Helper) bool { return h.Group == "Navigating" || h.TabEffect == helper.OpensTab }

// tellingWrites returns those that the step is for. A page also sends housekeeping, as it loads and after a save, which comes and goes.
func (r Recorded) tellingWrites(site string) (telling []activity.Write) {
	address, _ := r.Args["url"].(string)
	var carried []string
	for _, w := range r.Then.Writes {
		// One that was given up, such as a search for a half-typed word, may not come again.
		if !w.Sent() || w.Status == 0 || !isOwn(w, r.URL) && !isOwn(w, site) {
			continue
		}
		tells := telling == nil || w.Deletes || w.Status >= http.StatusMultipleChoices || w.Method != http.MethodPost && w.Method != http.MethodGet
		for _, field := range w.Fields {
			if field.Typed && !slices.ContainsFunc(carried, func(earlier string) bool { return strings.Contains(field.Value, earlier) }) {
				tells, carried = true, append(carried, field.Value)
			}
		}
		if loads(traitsOf(r.Helper)) {
			tells = telling == nil && w.Method == http.MethodGet && isOfKind(address, kindOf("http:"+addressOf(w), site, nil), site)
		}
		if tells {
			telling = append(telling, w)
		}
	}
	return telling
}

// Entered returns the texts that some steps typed or chose.
func Entered(steps []Recorded) (values []string) {
	for _, step := range steps {
		for _, param := range traitsOf(step.Helper).Params {
			if param.IsEntered() && param.Name != "key" {
				mapTexts(step.Args[param.Name], func(text string) string {
					values = append(values, text)
					return text
				})
			}
		}
	}
	return values
}

// WholeOptions returns the argument option with a whole label for each that was named by a part, which is all that a replay takes.
func (r Recorded) WholeOptions() any {
	option, labels := r.Args["option"], strings.Split(r.Chosen, ", ")
	list, isList := option.([]any)
	if !isList {
		list = []any{option}
	}
	switch text, _ := option.(string); {
	case r.Chosen == "" || len(list) > 1 && len(labels) != len(list):
		return option
	case len(list) == 1 && strings.Contains(text, " / ") && !strings.Contains(r.Chosen, " / "): // a cascade reports its last level
		return text[:strings.LastIndex(text, " / ")] + " / " + r.Chosen
	case len(list) == 1:
		return r.Chosen
	}
	whole := make([]any, len(labels))
	for i, label := range labels {
		whole[i] = label
	}
	return whole
}
