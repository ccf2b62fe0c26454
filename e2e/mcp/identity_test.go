package mcp_test

import (
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestAClientStaysInItsIdentity(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("cookies: " + r.Header.Get("Cookie") + "."))
	}))
	h.Start(site, "--identity", "given").Exec(`js('document.cookie = "user=ada"')`)
	c := connect(t, h, "--identity", "given")
	c.call("goto_url", object{"url": site})
	c.call("get_text", nil, "cookies: user=ada.")
	c.refused("invalid_argument", "session_start", object{"identity": "another"})
}
