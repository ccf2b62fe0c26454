package download

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begun returns a tracker with the download "g" under way for the session "a".
func begun(t *testing.T, can provider.Capabilities) *Tracker {
	home := t.TempDir()
	db, err := store.Open(t.Context(), filepath.Join(home, "db"))
	must(t, err)
	var work sync.WaitGroup
	t.Cleanup(func() {
		work.Wait()
		if rows, err := db.Downloads(context.Background()); len(rows) > 0 || err != nil {
			t.Errorf("the store still has %+v, %v", rows, err)
		}
		db.Close()
	})
	tracker := NewTracker(Config{Home: home, DB: db, Can: can, Go: func(task func(context.Context)) { work.Go(func() { task(t.Context()) }) }})
	must(t, os.MkdirAll(tracker.incoming(""), 0o700))
	tracker.Begin("g", "../report.csv", "a")
	return tracker
}

func TestAnUnreportedDownloadIsFoundByItsFile(t *testing.T) {
	tracker := begun(t, provider.Capabilities{SharesFiles: true})
	partial := tracker.incoming("g" + partialSuffix)
	must(t, os.WriteFile(partial, []byte("rows"), 0o600))
	tracker.Resume(t.Context())
	if _, err := tracker.Next(t.Context(), "a", 2*pollInterval); fault.CodeOf(err) != fault.Timeout {
		t.Errorf("a partial file gave %v", err)
	}
	must(t, os.Rename(partial, tracker.incoming("g")))
	saved, err := tracker.Next(t.Context(), "a", time.Minute)
	must(t, err)
	content, _ := os.ReadFile(saved.Path)
	if saved.Path != filepath.Join(tracker.config.Home, "downloads", "a", "report.csv") || string(content) != "rows" {
		t.Errorf("%s holds %q", saved.Path, content)
	}
}

func TestFailures(t *testing.T) {
	local := provider.Capabilities{SharesFiles: true}
	for name, c := range map[string]struct {
		can  provider.Capabilities
		then func(*Tracker)
		want fault.Code
	}{
		"cancelled":            {local, func(tracker *Tracker) { tracker.Cancel("g") }, fault.DownloadFailed},
		"broke off unreported": {local, func(tracker *Tracker) { tracker.Resume(t.Context()) }, fault.DownloadFailed},
		"the browser exited":   {local, (*Tracker).Abandon, fault.DownloadFailed},
		"on another machine":   {provider.Capabilities{}, func(tracker *Tracker) { tracker.Complete("g", "/there", func(string) {}) }, fault.Unsupported},
	} {
		t.Run(name, func(t *testing.T) {
			tracker := begun(t, c.can)
			c.then(tracker)
			if _, err := tracker.Next(t.Context(), "a", time.Minute); fault.CodeOf(err) != c.want {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}
