package promises

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	thread             = "6f1c2d3e-4a5b-4c6d-8e7f-0a1b2c3d4e5f"
	waitingInstruction = "Only this year's"
)

// lockedChat is the shop, and beside it a ChatGPT that wants a login and a model that answers once.
type lockedChat struct {
	origin  string
	visited atomic.Bool
	asked   atomic.Int32
}

func newLockedChat(t *testing.T) *lockedChat {
	site := &lockedChat{}
	routes := http.NewServeMux()
	routes.HandleFunc("/", shop)
	routes.HandleFunc("/c/"+thread, func(w http.ResponseWriter, _ *http.Request) {
		site.visited.Store(true)
		http.Error(w, "Log in", http.StatusUnauthorized)
	})
	routes.HandleFunc("/v1/responses", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice that the client has gone
		if site.asked.Add(1) > 1 {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"status": "completed", "output": [{"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "url", "arguments": "{}"}]}`)
	})
	site.origin = rig.Serve(t, routes)
	return site
}

// awaitQueued returns the id of the first message in a state.
func awaitQueued(t *testing.T, h *rig.Home, state string) (id string) {
	rig.Eventually(t, "a message is "+state, func() bool {
		var queue struct{ Items []struct{ ID, State string } }
		h.For(t).JSON(&queue, "platform", "queue", "list")
		for _, item := range queue.Items {
			if item.State == state {
				id = item.ID
				return true
			}
		}
		return false
	})
	return id
}
