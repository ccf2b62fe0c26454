package dashboard

import (
	"context"
	"hash/crc32"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/session"
)

const (
	thumbnailSide    = 560
	thumbnailTimeout = 3 * time.Second
)

// thumbnails takes one small picture for each request. A tab then paints only for a moment, and the page sets the pace.
type thumbnails struct {
	sessions *session.Manager
	outbox   *outbox
	// sent has the checksum of each session's last picture.
	sent sync.Map
}

// send always answers, with no picture if there is none or it has not changed.
func (t *thumbnails) send(ctx context.Context, sessionID string) {
	answer := object{"type": "thumbnail", "session": sessionID}
	if picture := t.take(ctx, sessionID); picture != nil {
		sum := crc32.ChecksumIEEE(picture)
		if before, _ := t.sent.Swap(sessionID, sum); before != sum {
			answer["jpeg"] = picture
		}
	}
	t.outbox.put("thumbnail "+sessionID, answer)
}

func (t *thumbnails) take(ctx context.Context, sessionID string) []byte {
	ctx, cancel := context.WithTimeout(ctx, thumbnailTimeout)
	defer cancel()
	owner, err := t.sessions.Get(sessionID)
	if err != nil {
		return nil
	}
	shown, err := owner.Tab(ctx, "")
	if err != nil {
		return nil
	}
	return shown.Screencast.Take(ctx, thumbnailSide)
}
