package tab

import (
	"context"
	"maps"
	"time"

	"github.com/mafredri/cdp/protocol/network"
)

// Gate is the gate for writes, as one call sees it. A call in a session whose writes are free has none.
type Gate interface {
	// NoteInput is called just before the call sends the tab an input, a script or a navigation.
	NoteInput(t *Tab)
	// Blocker is why the call cannot use the tab now, or nil.
	Blocker(t *Tab) error
	// Notes tell of the writes that are held, and once of what became of others.
	Notes(t *Tab) []string
}

type gateKey struct{}

// WithGate puts the call that runs under ctx behind a gate.
func WithGate(ctx context.Context, gate Gate) context.Context {
	return context.WithValue(ctx, gateKey{}, gate)
}

// GateOf never returns nil.
func GateOf(ctx context.Context) Gate {
	if gate, ok := ctx.Value(gateKey{}).(Gate); ok {
		return gate
	}
	return noGate{}
}

type noGate struct{}

func (noGate) NoteInput(*Tab)      {}
func (noGate) Blocker(*Tab) error  { return nil }
func (noGate) Notes(*Tab) []string { return nil }

// passage is what the gate has done with a request.
type passage struct {
	at   time.Time
	held bool
}

// NoteGated records that the gate has seen a request, and whether it holds it. The gate may hear of a request before the tab does.
// A held request is nothing to wait for, and one that is let go begins then.
func (n *Network) NoteGated(chromeID string, held bool) {
	n.Update(func(state *networkState) {
		if state.gated == nil {
			state.gated = map[string]passage{}
		}
		if len(state.gated) > maxRequests {
			maps.DeleteFunc(state.gated, func(_ string, p passage) bool { return time.Since(p.at) > time.Second })
		}
		state.gated[chromeID] = passage{time.Now(), held}
		if request := state.find(network.RequestID(chromeID)); request != nil {
			if request.Held && !held {
				request.Began = time.Now()
			}
			request.Gated, request.Held = true, held
		}
	})
}
