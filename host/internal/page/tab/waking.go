package tab

import (
	"sync"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// stayAwake is how long a tab keeps painting after a call, so that the page
// finishes what the call began. Painting tabs that animate are costly.
const stayAwake = 2 * time.Second

// waking readies a tab for an agent while it is in use: it paints, and its
// file chooser does not open on the person's screen.
type waking struct {
	screencast *Screencast
	renderers  func() []*browser.Channel

	// The locks of screencast and frames are taken under this one.
	mu    sync.Mutex
	users int
	awake bool
	timer *time.Timer
	// callerIntercepts is true while raw CDP wants file choosers intercepted.
	callerIntercepts bool
}

func (w *waking) keepAwake() (release func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.users++
	w.screencast.start()
	w.setAwake(true)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.users--
		if w.timer == nil {
			w.timer = time.AfterFunc(stayAwake, w.doze)
		} else {
			w.timer.Reset(stayAwake)
		}
	}
}

// renew starts the screencast again, which Chrome refused if the call began between two documents.
func (w *waking) renew() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users > 0 {
		w.screencast.start()
		w.intercept(w.renderers()...)
	}
}

func (w *waking) doze() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users == 0 {
		w.screencast.stop()
		w.setAwake(false)
	}
}

func (w *waking) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
	}
}

func (w *waking) addRenderer(channel *browser.Channel) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.awake || w.callerIntercepts {
		w.intercept(channel)
	}
}

func (w *waking) setCallerIntercepts(wanted bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.callerIntercepts = wanted
	w.intercept(w.renderers()...)
}

func (w *waking) setAwake(awake bool) {
	if w.awake != awake {
		w.awake = awake
		w.intercept(w.renderers()...)
	}
}

func (w *waking) intercept(renderers ...*browser.Channel) {
	for _, channel := range renderers {
		channel.Send(cdppage.NewSetInterceptFileChooserDialogArgs(w.awake || w.callerIntercepts))
	}
}
