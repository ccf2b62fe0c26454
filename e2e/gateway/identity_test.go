package gateway

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestClientsInAnIdentity(t *testing.T) {
	h := rig.NewHome(t, rig.Headless)
	h.StartFlags = []string{"--identity", "work"}
	driveSideBySide(t, h)
}
