package showing

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/write"
)

const (
	// effectTime is how long after a deed a write still counts as its own, and not as a timer's.
	effectTime = 3 * time.Second
	// maxWrites bounds those of one deed.
	maxWrites = 20
)

// tape holds what the person does in a session's tabs. It is only ever in memory.
type tape struct {
	// changed is called, without the lock, after the steps may have changed.
	changed func()

	mu sync.Mutex
	// rolling is true from the first deed until the stop. Once ending, it hears only what follows from the last.
	rolling, ending bool
	deeds           []*deed
	tabs            map[string]*tabTrail
	// unanswered are the writes that wait for an answer, by Chrome's id.
	unanswered map[string]sentWrite
}

type sentWrite struct {
	*activity.Write
	by *deed
}

// report is what the page says. See inpage/showing/steps.js.
type report struct {
	ID     string
	Step   *input
	Amend  string
	Alerts []string
}

func newTape(changed func()) *tape {
	return &tape{changed: changed, tabs: map[string]*tabTrail{}, unanswered: map[string]sentWrite{}}
}

// begin makes the first step the opening of an address.
func (t *tape) begin(tabID, address, ledTo string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rolling = true
	trail := t.trailOf(tabID)
	trail.history = []string{ledTo}
	t.add(trail, "", input{Kind: open, Values: []string{address}})
}

// hear runs on the connection's reader.
func (t *tape) hear(tab *page.Tab, event browser.Event) {
	payload, address := page.PersonReport(event), ""
	if payload != "" {
		address = tab.URL()
	}
	t.hearOf(tab.ID(), address, payload, event)
}

// hearOf takes a tab's address with each of its page's reports, and any other event as it is.
func (t *tape) hearOf(tabID, address, payload string, event browser.Event) {
	t.mu.Lock()
	trail, changed := t.trailOf(tabID), false
	if t.rolling {
		var said report
		if payload != "" && json.Unmarshal([]byte(payload), &said) == nil {
			trail.noteFound(address)
			changed = t.hearReport(trail, said)
		} else {
			changed = t.hearTraffic(event) || t.hearTab(trail, event)
		}
	}
	t.mu.Unlock()
	if changed {
		t.changed()
	}
}

func (t *tape) trailOf(tabID string) *tabTrail {
	if t.tabs[tabID] == nil {
		t.tabs[tabID] = &tabTrail{id: tabID, number: len(t.tabs) + 1}
	}
	return t.tabs[tabID]
}

func (t *tape) last() *deed { return t.deeds[len(t.deeds)-1] }

func (t *tape) add(trail *tabTrail, id string, did input) {
	if t.ending {
		t.rolling = false // nothing that follows is the last deed's
		return
	}
	d := &deed{input: did, id: id, tab: trail.number, active: time.Now(), before: trail.address(), after: trail.address()}
	if id == "" {
		d.id = rand.Text()
	}
	// One deed for all the keys in a field keeps the tape short.
	if len(t.deeds) > 0 && d.continues(*t.last()) {
		last := t.last()
		last.id, last.Values, last.Private, last.active = d.id, d.Values, last.Private || d.Private, d.active
		return
	}
	t.deeds = append(t.deeds, d)
}

func (t *tape) hearReport(trail *tabTrail, said report) (changed bool) {
	if said.Step != nil {
		t.add(trail, said.ID, *said.Step)
		return true
	}
	t.noteAlerts(said.Alerts)
	at := slices.IndexFunc(t.deeds, func(d *deed) bool { return d.id == said.ID })
	if at < 1 {
		return false
	}
	switch d, earlier := t.deeds[at], t.deeds[at-1]; said.Amend {
	case "confirm":
		d.Doubtful = false
	case "retract":
		d.Doubtful = true
	case "drag":
		d.Kind, d.Values, d.Doubtful = gap, []string{"dragged something"}, false
	case "double":
		if d.Kind == click && earlier.Kind == click && earlier.Element == d.Element {
			earlier.clicks, earlier.Doubtful = 2, earlier.Doubtful && d.Doubtful
			earlier.absorb(*d)
			earlier.id, t.deeds = d.id, slices.Delete(t.deeds, at, at+1)
		}
	}
	return true
}

// noteAlerts takes those that the page shows after the last deed.
func (t *tape) noteAlerts(alerts []string) {
	last := t.last()
	for _, alert := range alerts {
		if !slices.Contains(last.alerts, alert) {
			last.alerts = append(last.alerts, alert)
		}
	}
}

func (t *tape) hearTraffic(event browser.Event) (changed bool) {
	switch event.Method {
	case "Network.requestWillBeSent":
		request := browser.Decode[network.RequestWillBeSentReply](event)
		changed = t.answer(string(request.RequestID), browser.OrZero(request.RedirectResponse).Status, "")
		sent, last := write.Of(request.Request, request.Type), t.last()
		if time.Since(last.active) > effectTime || len(last.writes) >= maxWrites || !sent.IsWrite() {
			return changed
		}
		w := &activity.Write{Description: sent.Describe(t.passwords(), t.entered()), Time: time.Now()}
		w.Fields = slices.DeleteFunc(w.Fields, func(field write.Field) bool { return !field.Typed })
		last.writes, t.unanswered[string(request.RequestID)] = append(last.writes, w), sentWrite{w, last}
		return true
	case "Network.responseReceived", "Network.loadingFailed":
		if len(t.unanswered) == 0 {
			return false
		}
		ended := browser.Decode[struct {
			RequestID, ErrorText string
			Response             struct{ Status int }
		}](event)
		return t.answer(ended.RequestID, ended.Response.Status, ended.ErrorText)
	}
	return false
}

func (t *tape) answer(requestID string, status int, failure string) (isWrite bool) {
	sent, isWrite := t.unanswered[requestID]
	if isWrite {
		sent.Status, sent.Error, sent.by.active = status, failure, time.Now()
		delete(t.unanswered, requestID)
	}
	return isWrite
}

// passwords are the texts that went into private fields.
func (t *tape) passwords() (typed redact.Passwords) {
	for _, d := range t.deeds {
		if d.Private && d.value() != "" {
			typed = append(typed, d.value())
		}
	}
	return typed
}

// entered are the other texts that were typed or chosen. A write that carries one is what its step is for.
func (t *tape) entered() (texts []string) {
	for _, d := range t.deeds {
		if d.isEdit() && !d.Private {
			texts = append(texts, d.Values...)
		}
	}
	return texts
}

// progress says how long the tape is, in which tab the person last was, and whether a write awaits its answer.
func (t *tape) progress() (deeds int, tabID string, waits bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, trail := range t.tabs {
		if trail.number == t.last().tab {
			tabID = id
		}
	}
	return len(t.deeds), tabID, t.rolling && len(t.unanswered) > 0
}

// stopSteps takes no further deeds.
func (t *tape) stopSteps() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ending = true
}

// stop takes the alerts that the last page shows, and returns the steps.
func (t *tape) stop(alerts []string) []deed {
	t.mu.Lock()
	if t.rolling {
		t.noteAlerts(alerts)
	}
	t.rolling = false
	t.mu.Unlock()
	return t.steps()
}

// steps returns them without what went into private fields, wherever that has turned up.
func (t *tape) steps() []deed {
	t.mu.Lock()
	defer t.mu.Unlock()
	steps, hidden := stepsOf(t.deeds), t.passwords()
	var shown []string
	for i := range steps {
		d, before := &steps[i], shown
		d.conceal(hidden)
		shown = d.alerts
		d.alerts = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(shown))), func(alert string) bool { return slices.Contains(before, alert) })
	}
	return steps
}
