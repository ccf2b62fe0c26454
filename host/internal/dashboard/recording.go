package dashboard

import (
	"bytes"
	"context"

	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/showing"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// publishRecording sends the recording whenever it differs from the last, until ctx ends.
func publishRecording(ctx context.Context, sessions *session.Manager, studio *showing.Studio, out *outbox) {
	stale := make(chan struct{}, 1)
	defer sessions.OnChange(func() { poke(stale) })()
	for published := []byte(nil); ; {
		if message := plainjson.Must(object{"type": "recording", "view": studio.View(true)}); !bytes.Equal(message, published) {
			published = message
			out.put("recording", message)
		}
		select {
		case <-stale:
		case <-ctx.Done():
		}
		if !sleep(ctx, stateGap) {
			return
		}
	}
}

func (v *viewer) record(ctx context.Context, studio *showing.Studio, command showing.Command) {
	if err := studio.Do(ctx, "", command); err != nil {
		v.outbox.put("failure", object{"type": "failure", "text": showing.InWords(err)})
	}
}
