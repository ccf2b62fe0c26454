package download

import (
	"context"
	"os"
	"time"
)

const (
	pollInterval = 100 * time.Millisecond
	// appearTimeout is how long after announcing a download Chrome may take to create its file.
	appearTimeout = 2 * time.Second
	partialSuffix = ".crdownload"
)

// Resume follows the downloads that began on an earlier connection, until connected ends.
// Chrome finishes them but reports them to no new connection, so their files are watched.
func (t *Tracker) Resume(connected context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for guid, d := range t.underWay {
		d.interrupted = true
		if t.choosesFolder() {
			t.config.Go(func(context.Context) { t.watch(connected, guid) })
		}
	}
}

func (t *Tracker) watch(connected context.Context, guid string) {
	for began := time.Now(); ; {
		if !t.hasFile(guid+partialSuffix) && (t.hasFile(guid) || time.Since(began) > appearTimeout) {
			t.settle(guid)
			return
		}
		select {
		case <-time.After(pollInterval):
		case <-connected.Done():
			return
		}
	}
}

// Abandon ends the downloads under way in a browser that has exited, or that the daemon no longer follows.
func (t *Tracker) Abandon() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for guid := range t.underWay {
		t.config.Go(func(context.Context) { t.settle(guid) })
	}
}

// settle ends a download that Chrome no longer works on. Only a whole file has the bare id as its name.
func (t *Tracker) settle(guid string) {
	if t.hasFile(guid) {
		t.Complete(guid, "", func(string) {})
	} else {
		t.Cancel(guid)
	}
}

func (t *Tracker) hasFile(name string) bool {
	_, err := os.Stat(t.incoming(name))
	return err == nil
}
