package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// downloads emulates Browser.setDownloadBehavior. The browser keeps saving
// where webhelm told it to, and the client gets a copy of its session's files.
type downloads struct {
	folder string
	byGUID bool
	// names has the suggested name of each download under way.
	names map[string]string
}

func (d *downloads) configure(caller settings.Caller, behavior, folder string) (err error) {
	d.folder, d.byGUID = "", behavior == "allowAndName"
	if behavior != "allow" && !d.byGUID {
		return nil
	}
	// Playwright always names a scratch folder of its own. A file there has a
	// random name, and so can replace nothing.
	if d.byGUID && strings.HasPrefix(filepath.Base(folder), "playwright-artifacts-") {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			d.folder = folder
		}
		return nil
	}
	d.folder, err = caller.Path(folder)
	return err
}

func (c *client) onDownload(event browser.Event) {
	var about struct{ GUID, SuggestedFilename, State, FilePath string }
	var fields object
	if json.Unmarshal(event.Params, &about) != nil || json.Unmarshal(event.Params, &fields) != nil {
		return
	}
	d := &c.downloads
	delete(fields, "filePath")
	switch about.State {
	case "":
		d.names[about.GUID] = about.SuggestedFilename
	case "completed":
		if d.folder != "" {
			name := cmp.Or(d.names[about.GUID], about.GUID)
			if d.byGUID {
				name = about.GUID
			}
			fields["filePath"] = filepath.Join(d.folder, filepath.Base(name))
			if err := copyInto(d.folder, filepath.Base(name), about.FilePath); err != nil {
				slog.Warn("an endpoint's client did not get its download", "error", err)
				fields["state"] = "canceled"
			}
		}
		fallthrough
	case "canceled":
		delete(d.names, about.GUID)
	}
	c.emit("", event.Method, fields)
}

// copyInto follows no link out of the folder.
func copyInto(folder, name, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	copied, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
