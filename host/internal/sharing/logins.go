package sharing

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
)

const (
	// saveInterval is how often Chrome is told to write its cookies. It announces no change of one.
	saveInterval = 1500 * time.Millisecond
	// saveTimeout keeps a browser that does not answer from holding up a stop.
	saveTimeout = 3 * time.Second
)

// loginSaver has a launched browser write its cookies, so that a login outlasts a crash.
type loginSaver struct {
	mu sync.Mutex
	// tab is a CDP session on any tab of the profile, since only a tab takes the command.
	tab     *browser.Channel
	cookies *browser.CookieSaver
}

func (b *Browser) saveLoginsRegularly(conn *browser.Conn) {
	ticker := time.NewTicker(saveInterval)
	defer ticker.Stop()
	for reported := false; ; {
		select {
		case <-ticker.C:
		case <-conn.Context().Done():
			return
		}
		err := b.SaveLogins(conn.Context())
		if err != nil && !reported {
			slog.Warn("cannot save logins", "browser", b.key, "error", err)
		}
		reported = err != nil
	}
}

// SaveLogins has a browser that webhelm launched write its cookies now. It fails only with disk_full.
func (b *Browser) SaveLogins(ctx context.Context) error {
	connection, live := b.latest()
	if b.can.Folder == "" {
		return nil
	}
	s := &b.saver
	s.mu.Lock()
	defer s.mu.Unlock()
	if !live {
		return home.CheckRoom(b.can.Folder)
	}
	if s.cookies == nil || s.cookies.Run() != connection.Run {
		s.cookies = browser.NewCookieSaver(b.can.Folder, connection.Run)
	}
	if err := s.cookies.CheckRoom(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	if s.tab == nil || s.tab.Context().Err() != nil {
		id := b.oldestTabOfProfile()
		if id == "" {
			return nil // with no tab nothing changes, and an exit saves the rest
		}
		var err error
		if s.tab, err = connection.Conn.Attach(ctx, id); err != nil {
			return nil // it has just closed
		}
	}
	if err := s.cookies.Save(ctx, s.tab); err != nil {
		slog.Debug("a tab did not save the cookies", "browser", b.key, "error", err)
		s.tab.Detach()
	}
	return nil
}

// oldestTabOfProfile prefers a tab that no session uses, which is unlikely to be stuck.
func (b *Browser) oldestTabOfProfile() (id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var oldest time.Time
	for _, known := range b.targets {
		seen := known.seen
		if b.ownedLocked(known.id) == nil {
			seen = seen.Add(-time.Hour)
		}
		if b.inProfileLocked(known) && (id == "" || seen.Before(oldest)) {
			id, oldest = known.id, seen
		}
	}
	return id
}

// inProfileLocked reports whether a tab is in the profile that sessions use, as far as that is known.
func (b *Browser) inProfileLocked(tab *pageTarget) bool {
	return b.connection.Profile == "" || tab.browserContextID == b.connection.Profile
}
