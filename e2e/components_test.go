package e2e

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Debian's Chromium comes without Widevine, which Chrome registers together with these.
func TestChromesComponentsAreLeftOn(t *testing.T) {
	t.Parallel()
	rig.Shared(t, rig.Headless).Start("chrome://components").Expect(`wait_for_text("CRLSet", timeout=60)`, "true")
}
