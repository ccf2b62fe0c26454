package dashboard

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestTheTimelineShowsRowsValuesAndWrites(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	answer := make(chan struct{})
	s := h.Start(rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			select {
			case <-answer:
			case <-r.Context().Done():
			}
			w.WriteHeader(http.StatusConflict)
		}
		fmt.Fprint(w, `<!doctype html><ul><li>Order &lt;i>1042 <input aria-label=Note><button onclick="fetch('/ship', {method: 'POST'})">Ship</button></ul>`)
	})), "--name", "shipping")
	s.Exec(`fill_input('label=Note', 'Fragile'); click('text=Ship')`)
	viewer := openDashboard(t, h)
	viewer.Exec(`click('.thumbnail'); reads('in Order <i>1042'); reads('“Fragile”'); reads('/ship no answer seen')`)
	close(answer)
	viewer.Exec(`reads('/ship 409 Conflict')`)
}
