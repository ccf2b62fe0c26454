package showing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

// backTime is how soon after a press a step through history is the page's own. Chrome does not say who asked for one.
const backTime = 300 * time.Millisecond

// tabTrail follows what the person does to a tab from outside its page: in Chrome's toolbar, and in dialogs.
type tabTrail struct {
	id     string
	number int
	// history has the addresses that led to the present one, which is last.
	history []string
	// requested is the address that the page has asked for, if any, and started is the load under way.
	requested string
	started   navigation
	// dialog is the type of the one that is open.
	dialog cdppage.DialogType
	// left is true once the person has agreed to leave the page for an address of their own.
	left bool
}

type navigation struct{ FrameID, URL, NavigationType string }

func (trail *tabTrail) address() string {
	if len(trail.history) == 0 {
		return ""
	}
	return trail.history[len(trail.history)-1]
}

// noteFound takes the address of a new tab that had loaded before it was heard.
func (trail *tabTrail) noteFound(address string) {
	if len(trail.history) == 0 {
		trail.history = []string{address}
	}
}

func (t *tape) hearTab(trail *tabTrail, event browser.Event) (changed bool) {
	switch event.Method {
	case "Page.frameRequestedNavigation":
		asked := browser.Decode[cdppage.FrameRequestedNavigationReply](event)
		if string(asked.FrameID) == trail.id && asked.Disposition == cdppage.ClientNavigationDispositionCurrentTab {
			trail.requested = asked.URL
		}
	case "Page.frameStartedNavigating":
		if started := browser.Decode[navigation](event); started.FrameID == trail.id {
			last := t.last()
			byPress := (last.Kind == click || last.Kind == key) && !last.Doubtful && !last.moved && time.Since(last.active) < backTime
			if trail.started = *started; byPress && strings.HasPrefix(started.NavigationType, "history") {
				trail.requested = started.URL
			}
		}
	case "Page.frameStoppedLoading":
		if browser.Decode[navigation](event).FrameID == trail.id && trail.started.URL != "" { // it brought no page
			trail.requested, trail.started = "", navigation{}
		}
	case "Page.frameNavigated":
		if frame := browser.Decode[cdppage.FrameNavigatedReply](event).Frame; string(frame.ID) == trail.id {
			t.arrive(trail, cmp.Or(browser.OrZero(frame.UnreachableURL), frame.URL+browser.OrZero(frame.URLFragment)))
			return true
		}
	case "Page.navigatedWithinDocument":
		if moved := browser.Decode[navigation](event); moved.FrameID == trail.id {
			if trail.started.URL == "" || strings.HasSuffix(strings.ToLower(trail.started.NavigationType), "samedocument") {
				t.arrive(trail, moved.URL)
				return true
			}
		}
	case "Page.javascriptDialogOpening":
		opened := browser.Decode[cdppage.JavascriptDialogOpeningReply](event)
		trail.dialog, t.last().question = opened.Type, opened.Message
		if opened.Type == cdppage.DialogTypeAlert {
			t.noteAlerts([]string{opened.Message})
		}
	case "Page.javascriptDialogClosed":
		t.answerDialog(trail, browser.Decode[cdppage.JavascriptDialogClosedReply](event))
		return true
	}
	return false
}

func (t *tape) answerDialog(trail *tabTrail, closed *cdppage.JavascriptDialogClosedReply) {
	if trail.dialog == cdppage.DialogTypeBeforeunload && trail.requested == "" {
		trail.left = closed.Result // its step comes after that of the address
		return
	}
	answer := input{Kind: dialog, On: closed.Result}
	if trail.dialog == cdppage.DialogTypePrompt && closed.Result { // nothing says whether it asks for a password
		answer.Values, answer.Private, answer.Label = []string{closed.UserInput}, true, t.last().question
	}
	t.add(trail, "", answer)
}

// arrive adds a step for a load that the page did not ask for, and otherwise tells the last step where it has led.
func (t *tape) arrive(trail *tabTrail, address string) {
	started := trail.started
	previous := len(trail.history) - 2
	wentBack := strings.HasPrefix(started.NavigationType, "history") && previous >= 0 && trail.history[previous] == address
	if started.URL != "" && trail.requested == "" && tab.IsWebURL(trail.address()) {
		switch {
		case wentBack:
			t.add(trail, "", input{Kind: back})
		case strings.HasPrefix(started.NavigationType, "reload"):
			t.add(trail, "", input{Kind: reload})
		default:
			t.add(trail, "", input{Kind: open, Values: []string{started.URL}})
		}
		if trail.left {
			t.add(trail, "", input{Kind: dialog, On: true})
		}
	}
	if wentBack {
		trail.history = trail.history[:previous+1]
	} else if address != trail.address() {
		trail.history = append(trail.history[max(0, previous-maxSteps):], address)
	}
	if started.URL != "" || address == trail.requested { // or else the page only changed its address as it was leaving
		trail.requested, trail.started, trail.left = "", navigation{}, false
	}
	for _, d := range slices.Backward(t.deeds) {
		if t.rolling && d.tab == trail.number {
			d.after, d.moved, d.active = address, true, time.Now()
			return
		}
	}
}
