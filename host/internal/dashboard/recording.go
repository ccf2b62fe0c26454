package dashboard

import (
	"bytes"
	"context"

	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/showing"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// publishRecording sends the recording whenever it differs from the last, until ctx ends.
func (v *viewer) publishRecording(ctx context.Context) {
	stale := make(chan struct{}, 1)
	defer v.sessions.OnChange(func() { poke(stale) })()
	for published := []byte(nil); ; {
		if message := plainjson.Must(object{"type": "recording", "view": v.server.Studio.View(true)}); !bytes.Equal(message, published) {
			published = message
			v.outbox.put("recording", message)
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

func (v *viewer) record(ctx context.Context, command showing.Command) {
	if err := v.server.Studio.Do(settings.With(ctx, *v.server.Caller()), "", command); err != nil {
		v.outbox.put("failure", object{"type": "failure", "text": showing.InWords(err)})
	}
}
