package extension

import (
	"os/exec"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Chrome shows its menus only under a window manager.
func TestThePagesMenuLends(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.WithDesktop(rig.Personal))
	d.openOwnTab(t, "mine")
	x, y := d.corner(t)
	// The menu is a window of its own, which opens under the pointer's lower right.
	underPointer := func(dx int) string {
		cmd := exec.Command("xdotool", "getmouselocation")
		d.xdotool(t, "mousemove %d %d", x+600+dx, y+310)
		cmd.Env = d.Env()
		return rig.Finish(cmd).Stdout
	}
	page := underPointer(50)
	rig.Eventually(t, "the menu is open", func() bool {
		if underPointer(50) != page {
			return true
		}
		d.xdotool(t, "mousemove %d %d click 3 sleep 0.5", x+600, y+300)
		return false
	})
	d.xdotool(t, "key End Up Up Return") // past Inspect and View page source
	d.sees(t, `(await chrome.storage.session.get('offers')).offers?.length`, "1")
	d.Start("", "--offered").Expect(`page_info()["title"]`, "mine")
}
