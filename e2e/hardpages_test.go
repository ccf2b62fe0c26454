package e2e

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestHardPages(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(), func(t *testing.T, h *rig.Home) { rig.PlayHardPages(t, h) })
}
