package gateway

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestClientsInAnIdentity(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	h.StartFlags = []string{"--identity", "work"}
	driveSideBySide(t, h)
}
