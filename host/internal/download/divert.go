package download

import (
	"context"
	"os"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
)

// Divert sends the downloads that a session begins to a folder, until finish is called.
// That waits for them to end, and returns their paths.
func (t *Tracker) Divert(sessionID, folder string) (finish func(context.Context) ([]string, error), err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fault.New(fault.FileError, "cannot make the folder for downloads: %v", err).Then("choose one that you can write")
	}
	d := &diversion{folder: folder}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.diverted[sessionID] = d
	return func(ctx context.Context) (paths []string, err error) {
		t.mu.Lock()
		delete(t.diverted, sessionID)
		t.mu.Unlock()
		if t.changed.Await(ctx, func() bool { return t.haveEnded(d.downloads) }) != nil {
			return nil, fault.New(fault.DownloadFailed, "a download had not finished when the run ended").Then("give the run a longer --timeout")
		}
		for _, file := range d.downloads {
			if file.Failure != nil {
				return paths, file.Failure
			}
			paths = append(paths, file.Path)
		}
		return paths, nil
	}, nil
}

type diversion struct {
	folder    string
	downloads []*download
}

func (t *Tracker) haveEnded(downloads []*download) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !slices.ContainsFunc(downloads, func(d *download) bool { return !d.Ended })
}
