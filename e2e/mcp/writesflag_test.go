package mcp_test

import (
	"slices"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	daemon "github.com/webhelm/webhelm/host/client"
)

func TestAServersSettingsReachItsSessions(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	c := connect(t, h, "--writes", "deny", "--record")
	c.call("session_start", object{"name": "only-reads"})
	list, err := h.Client().ListSessions(t.Context())
	if !slices.ContainsFunc(list.Sessions, func(s daemon.Session) bool { return s.Name == "only-reads" && s.Writes == "deny" && s.Record }) {
		t.Errorf("got %+v, %v", list, err)
	}
	c.refused("not_owner", "look", object{"session_id": h.Start("").ID})
	c.call("harness_init", object{"config": object{"name": "unheld", "adapter": "generic", "browser": object{"startUrl": "http://127.0.0.1:1/"}}})
	c.refused("not_allowed", "harness_bootstrap", object{"name": "unheld"})
}
