package writes

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// A personal or remote browser sends an approved write by a redirect, which must not pass for the server's own.
func TestAnApprovedWriteHasItsServersAnswer(t *testing.T) {
	t.Parallel()
	shop := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch {
		case r.Method == http.MethodPost && r.PostFormValue("item") == "kettle":
			w.Header().Set("Location", "/")
			w.WriteHeader(http.StatusSeeOther)
		case r.Method == http.MethodPost:
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, `<form method=post action=/><label>Item <input name=item></label><button>Order</button></form>
			<button onclick="fetch('/stock', {method: 'POST'})">Count</button>`)
	})
	rig.InModes(t, []rig.Mode{rig.Headless, rig.Personal, rig.Remote}, func(t *testing.T, h *rig.Home) {
		h.Attend()
		s := h.Start(rig.Serve(t, shop), "--writes", "ask")
		approved := func(script string) string {
			finished := s.InBackground(script)
			s.Answer(s.AwaitRequest(), client.Approve, "")
			return finished()
		}
		expectText(t, approved(`click('text=Count'); look()`), "write failed: POST /stock 500")
		s.Expect(`[r['status'] for r in network_requests() if r['method'] == 'POST']`, "[500]")
		rig.Eventually(t, "the log has the server's answer", func() bool {
			return strings.Contains(h.Must("session", "log", s.ID, "--text"), "/stock: approved, 500")
		})

		s = h.Start(rig.Serve(t, shop), "--writes", "ask")
		approved(`fill_input('label=Item', 'kettle'); click('text=Order'); save_routine('order', {'item': 'kettle'})`)
		expectText(t, approved(`run_routine('order', {'item': 'kettle'})['ok']`), "true")
		expectText(t, approved(`run_routine('order', {'item': 'radio'})`), "unexpected_outcome", "approved, 500")
	})
}
