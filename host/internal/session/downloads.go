package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/home"
)

const maxUnclaimedDownloads = 1000

// download is guarded by the manager's lock. One without an owner is the person's.
type download struct {
	owner    *Session
	filename string
	ended    bool
	saved    helper.Downloaded
	err      error
}

func (m *Manager) incomingDir() string { return filepath.Join(m.Home, home.Downloads, "incoming") }

// downloadBehavior applies to the whole browser. Files arrive under their
// download's id, so that those of two sessions cannot be mixed up.
func (m *Manager) downloadBehavior(l *link) map[string]any {
	if !l.local() {
		return map[string]any{"behavior": "default", "eventsEnabled": true}
	}
	return map[string]any{"behavior": "allowAndName", "downloadPath": m.incomingDir(), "eventsEnabled": true}
}

// trackDownload returns the download's session, if it has one. The caller holds the lock.
func (m *Manager) trackDownload(l *link, event browser.Event) *Session {
	about := decode[struct{ GUID, FrameID, SuggestedFilename, State, FilePath string }](event.Params)
	if event.Method == "Browser.downloadWillBegin" {
		begun := &download{filename: safeName(about.SuggestedFilename)}
		l.downloads[about.GUID] = begun
		m.assignDownload(l, begun, about.FrameID)
		return begun.owner
	}
	known := l.downloads[about.GUID]
	switch {
	case known == nil:
		return nil
	case about.State == "canceled":
		delete(l.downloads, about.GUID)
		known.ended = true
		known.err = fault.New(fault.DownloadFailed, "the download of %q was cancelled or broke off", known.filename).Then("start it again")
	case about.State == "completed":
		delete(l.downloads, about.GUID)
		m.background(func() {
			path, err := m.collect(l, known, about.GUID, about.FilePath)
			if err != nil {
				slog.Warn("cannot keep a download", "error", err)
			}
			m.update(func() {
				known.ended, known.saved, known.err = true, helper.Downloaded{Path: path, Filename: known.filename}, err
				if known.owner != nil {
					known.owner.broadcast(savedAt(event, path))
				}
			})
		})
		return nil // its session hears of it once the file is in place
	}
	return known.owner
}

// savedAt has a download's last event name the file's final place.
func savedAt(event browser.Event, path string) browser.Event {
	fields := decode[map[string]any](event.Params)
	fields["filePath"] = path
	event.Params, _ = json.Marshal(fields) // decoded a moment ago
	return event
}

func (m *Manager) assignDownload(l *link, begun *download, frameID string) {
	for _, s := range m.sessions {
		// A popup that was opened only for a download may have closed already.
		tab, how := s.holderOf(frameID), s.departureOf(frameID)
		if s.link != l || tab == nil && (how == "" || how == takenByPerson) {
			continue
		}
		begun.owner = s
		s.downloads = append(s.downloads[max(0, len(s.downloads)-maxUnclaimedDownloads):], begun)
		if tab != nil && tab.page != nil {
			tab.page.NoteDownload(begun.filename)
		}
		if tab != nil && tab.opener != nil {
			tab.opener.NoteDownload(begun.filename)
		}
	}
}

func safeName(suggested string) string {
	if name := filepath.Base(strings.ReplaceAll(suggested, `\`, "_")); filepath.IsLocal(name) && name != "." {
		return name
	}
	return "download"
}

// collect moves a finished download to its session's folder, or to the person's.
func (m *Manager) collect(l *link, finished *download, guid, reported string) (string, error) {
	if l.is(personalPrefix) || finished.owner == nil && !l.local() {
		return reported, nil // it is where the person's own browser keeps it
	}
	if !l.local() && l.borrowed == nil {
		return "", fault.New(fault.Unsupported, "%q was saved on the browser's machine", finished.filename).Then("fetch it with js(), or use a local or Grid browser")
	}
	user, _ := os.UserHomeDir()
	dir := filepath.Join(cmp.Or(user, m.Home), "Downloads")
	if finished.owner != nil {
		dir = filepath.Join(m.Home, home.Downloads, finished.owner.id)
	}
	path, err := reserveName(dir, finished.filename)
	if err == nil && l.borrowed != nil {
		return path, l.borrowed.Download(m.ctx, filepath.Base(cmp.Or(reported, finished.filename)), path)
	}
	if err == nil {
		err = move(cmp.Or(reported, filepath.Join(m.incomingDir(), guid)), path)
	}
	if err != nil {
		return "", fault.New(fault.FileError, "cannot keep the download %q: %v", finished.filename, err).Then("check that %s can be written", dir)
	}
	return path, nil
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

// NextDownload implements helper.Session. Downloads are returned once each, in the order in which they finished or began.
func (s *Session) NextDownload(ctx context.Context, timeout time.Duration) (helper.Downloaded, error) {
	if tab, err := s.Tab(ctx, ""); err == nil {
		defer tab.KeepAwake()()
	}
	patience, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var next *download
	unfinished := ""
	_ = s.m.await(patience, func() bool { // next tells
		at := slices.IndexFunc(s.downloads, func(d *download) bool { return d.ended })
		if at >= 0 {
			next = s.downloads[at]
			s.downloads = slices.Delete(s.downloads, at, at+1)
		} else if len(s.downloads) > 0 {
			unfinished = s.downloads[0].filename
		}
		return at >= 0
	})
	switch {
	case next != nil:
		return next.saved, next.err
	case unfinished != "":
		return helper.Downloaded{}, fault.New(fault.Timeout, "%q is still downloading after %s", unfinished, timeout).Then("call wait_for_download() again")
	}
	return helper.Downloaded{}, fault.New(fault.Timeout, "no download began within %s", timeout).Then("click what starts it first")
}

// StageFiles implements helper.Session.
func (s *Session) StageFiles(ctx context.Context, paths []string) (staged []string, err error) {
	if s.link.local() {
		return paths, nil
	}
	if s.link.borrowed == nil {
		return nil, fault.New(fault.Unsupported, "this browser is on another machine, and cannot read this one's files").Then("use a local or Grid browser")
	}
	staged = make([]string, len(paths))
	for i, path := range paths {
		if staged[i], err = s.link.borrowed.Upload(ctx, path); err != nil {
			return nil, err
		}
	}
	return staged, nil
}
