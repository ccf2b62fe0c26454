package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/home"
)

// choosesFolder reports whether the browser saves into the incoming folder.
func (t *Tracker) choosesFolder() bool {
	return t.config.Can.SharesFiles && !t.config.Can.KeepsDownloads
}

func (t *Tracker) incoming(name string) string {
	return filepath.Join(t.config.Home, home.Downloads, "incoming", name)
}

// keep moves a finished download to its session's folder, or to the person's.
func (t *Tracker) keep(ctx context.Context, d *download, reported string) (string, error) {
	can := t.config.Can
	if can.KeepsDownloads && d.folder == "" || d.SessionID == "" && !can.SharesFiles {
		return reported, nil
	}
	if !can.SharesFiles && can.Transfer == nil {
		return "", fault.New(fault.Unsupported, "%q was saved on the browser's machine", d.Filename).Then("fetch it with js(), or use a local or Grid browser")
	}
	dir := cmp.Or(d.folder, filepath.Join(t.config.Home, home.Downloads, d.SessionID))
	if d.SessionID == "" {
		user, _ := os.UserHomeDir()
		dir = filepath.Join(cmp.Or(user, t.config.Home), "Downloads")
	}
	path, err := reserveName(dir, d.Filename)
	if err == nil && !can.SharesFiles {
		return path, can.Transfer.Download(ctx, filepath.Base(cmp.Or(reported, d.Filename)), path)
	}
	if err == nil {
		err = move(cmp.Or(reported, t.incoming(d.GUID)), path)
	}
	if err != nil {
		return "", fault.New(fault.FileError, "cannot keep the download %q: %v", d.Filename, err).Then("check that %s can be written", dir)
	}
	return path, nil
}

// Renamed gives a download another name in its folder.
func Renamed(file helper.Downloaded, name string) (helper.Downloaded, error) {
	if name == file.Filename {
		return file, nil
	}
	path, err := reserveName(filepath.Dir(file.Path), name)
	if err == nil {
		err = move(file.Path, path)
	}
	if err != nil { // the system's words would give the old name away
		return helper.Downloaded{}, fault.New(fault.FileError, "cannot rename the download to %q", name).Then("check that %s can be written", filepath.Dir(file.Path))
	}
	return helper.Downloaded{Path: path, Filename: name}, nil
}

func safeName(suggested string) string {
	name := filepath.Base(strings.ReplaceAll(suggested, `\`, "_"))
	if !filepath.IsLocal(name) || name == "." {
		return "download"
	}
	return name
}

// reserveName creates an empty file under a name that is not taken.
func reserveName(dir, name string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	extension := filepath.Ext(name)
	for number, path := 1, filepath.Join(dir, name); ; number++ {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			return path, file.Close()
		}
		if !errors.Is(err, os.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), number, extension))
	}
}

func move(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	source, err := os.Open(from) // on another disk, perhaps
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err = cmp.Or(err, copied.Close()); err != nil {
		return err
	}
	source.Close()
	return os.Remove(from)
}
