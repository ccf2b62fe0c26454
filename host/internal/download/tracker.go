// Package download follows one browser's downloads, and hands each file to the session that began it.
package download

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/pause"
)

// maxUnclaimed is how many downloads wait for a session to ask for them. The oldest go first.
const maxUnclaimed = 1000

// Progress is Browser.downloadProgress, with the path that the library's type lacks.
type Progress struct {
	cdpbrowser.DownloadProgressReply
	FilePath string `json:"filePath"`
}

// Method implements browser.Named.
func (Progress) Method() string { return "Browser.downloadProgress" }

// Config is what a Tracker is built from.
type Config struct {
	Home       string
	DB         *store.DB
	BrowserKey string
	Can        provider.Capabilities
	// Go runs work in the background, with a context that ends when the daemon stops.
	Go func(work func(context.Context))
}

// Tracker is safe for concurrent use. Only Next blocks, so the connection's reader may call the rest.
type Tracker struct {
	config  Config
	changed notify.Signal
	// storing is taken before mu, and keeps an older state from overwriting a newer one in the store.
	storing sync.Mutex

	mu       sync.Mutex
	underWay map[string]*download
	// unclaimed has each session's downloads in the order in which they began.
	unclaimed map[string][]*download
	diverted  map[string]*diversion
}

type download struct {
	store.Download
	// interrupted is set if it began on an earlier connection, so that its end may not be reported.
	interrupted bool
	// folder is where it goes, if its session has chosen.
	folder string
}

// NewTracker returns a tracker with no downloads.
func NewTracker(config Config) *Tracker {
	return &Tracker{config: config, underWay: map[string]*download{}, unclaimed: map[string][]*download{}, diverted: map[string]*diversion{}}
}

// Behavior is the command that has one cookie jar's downloads reported; "" is the default jar.
// Files arrive under their download's id, so that those of two sessions cannot be mixed up.
func (t *Tracker) Behavior(browserContextID string) *cdpbrowser.SetDownloadBehaviorArgs {
	args := cdpbrowser.NewSetDownloadBehaviorArgs("default")
	if t.choosesFolder() {
		args = cdpbrowser.NewSetDownloadBehaviorArgs("allowAndName").SetDownloadPath(t.incoming(""))
	}
	if browserContextID != "" {
		args.SetBrowserContextID(cdpbrowser.ContextID(browserContextID))
	}
	return args.SetEventsEnabled(true)
}

// Begin records a download of a session, or of the person for "". It returns the file's name.
func (t *Tracker) Begin(guid, suggestedName, sessionID string) string {
	row := store.Download{GUID: guid, Browser: t.config.BrowserKey, SessionID: sessionID, Filename: safeName(suggestedName)}
	t.Restore(row, sessionID != "")
	return row.Filename
}

// Restore takes up a stored download. Awaited says whether its session may still ask for it.
func (t *Tracker) Restore(row store.Download, awaited bool) {
	d := &download{Download: row}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !d.Ended {
		t.underWay[d.GUID] = d
	}
	if to := t.diverted[d.SessionID]; to != nil {
		d.folder, to.downloads = to.folder, append(to.downloads, d)
	}
	if awaited {
		queue := append(t.unclaimed[d.SessionID], d)
		if len(queue) > maxUnclaimed {
			t.saveSoon(queue[0])
			queue = queue[1:]
		}
		t.unclaimed[d.SessionID] = queue
	}
	t.saveSoon(d)
}

// Owner returns the session of a download that is under way, or "".
func (t *Tracker) Owner(guid string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if d, ok := t.underWay[guid]; ok {
		return d.SessionID
	}
	return ""
}

// Complete moves a finished download to its place in the background, and then calls kept with its path.
func (t *Tracker) Complete(guid, reportedPath string, kept func(path string)) {
	d := t.take(guid)
	if d == nil {
		return
	}
	t.config.Go(func(ctx context.Context) {
		path, err := t.keep(ctx, d, reportedPath)
		if err != nil {
			slog.Warn("cannot keep a download", "error", err)
		}
		t.end(d, path, fault.From(err))
		t.save(d)
		kept(path)
	})
}

// Cancel records that a download was cancelled or broke off.
func (t *Tracker) Cancel(guid string) {
	d := t.take(guid)
	if d == nil {
		return
	}
	t.end(d, "", fault.New(fault.DownloadFailed, "the download of %q was cancelled or broke off", d.Filename).Then("start it again"))
	t.saveSoon(d)
}

// Forget stops keeping downloads for a session that has ended. Their files still reach its folder.
func (t *Tracker) Forget(sessionID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range t.unclaimed[sessionID] {
		t.saveSoon(d)
	}
	delete(t.unclaimed, sessionID)
}

// Next waits for a session's oldest download that has ended. Each is returned once.
func (t *Tracker) Next(ctx context.Context, sessionID string, timeout time.Duration) (helper.Downloaded, error) {
	ctx, cancel := pause.WithTimeout(ctx, timeout)
	defer cancel()
	var next *download
	err := t.changed.Await(ctx, func() bool {
		next = t.claim(sessionID)
		return next != nil
	})
	if err != nil {
		return helper.Downloaded{}, t.timedOut(sessionID, timeout)
	}
	t.save(next)
	if next.Failure != nil {
		return helper.Downloaded{}, next.Failure
	}
	return helper.Downloaded{Path: next.Path, Filename: next.Filename}, nil
}

func (t *Tracker) claim(sessionID string) *download {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue := t.unclaimed[sessionID]
	at := slices.IndexFunc(queue, func(d *download) bool { return d.Ended })
	if at < 0 {
		return nil
	}
	claimed := queue[at]
	t.unclaimed[sessionID] = slices.Delete(queue, at, at+1)
	return claimed
}

func (t *Tracker) timedOut(sessionID string, timeout time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue := t.unclaimed[sessionID]
	if len(queue) == 0 {
		return fault.New(fault.Timeout, "no download began within %s", timeout).Then("click what starts it first")
	}
	latest := queue[len(queue)-1]
	if latest.interrupted && !t.choosesFolder() {
		return fault.New(fault.Timeout, "%q was not seen to finish within %s, and may have done so while webhelm was disconnected", latest.Filename, timeout).
			Then("call wait_for_download() again, or look in the browser's download folder")
	}
	return fault.New(fault.Timeout, "%q is still downloading after %s", latest.Filename, timeout).Then("call wait_for_download() again")
}

// take returns a download that was under way to the one caller who may end it.
func (t *Tracker) take(guid string) *download {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := t.underWay[guid]
	delete(t.underWay, guid)
	return d
}

func (t *Tracker) end(d *download, path string, failure *fault.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	d.Ended, d.Path, d.Failure = true, path, failure
	t.changed.Notify()
}

func (t *Tracker) saveSoon(d *download) { t.config.Go(func(context.Context) { t.save(d) }) }

// save brings a download's row up to date, and deletes it once nothing is left to do.
func (t *Tracker) save(d *download) {
	t.storing.Lock()
	defer t.storing.Unlock()
	t.mu.Lock()
	row := d.Download
	done := d.Ended && !slices.Contains(t.unclaimed[d.SessionID], d)
	t.mu.Unlock()
	var err error
	if done {
		err = t.config.DB.DeleteDownload(context.Background(), row.GUID)
	} else {
		err = t.config.DB.PutDownload(context.Background(), row)
	}
	if err != nil {
		slog.Warn("cannot store a download", "error", err)
	}
}
