package extension

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestDraggingAGroupOfOneTab(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.WithDesktop(rig.Headed))
	// With one pinned tab before them, the group's label and its tab are at known places.
	const labelAt, tabAt = 125, 260
	d.browser.InWorker(t, `await chrome.tabs.create({ url: %q, pinned: true })`, d.site+"/mine")
	d.browser.InWorker(t, `await chrome.tabs.remove((await chrome.tabs.query({ pinned: false })).map(({ id }) => id))`)
	x, y := d.corner(t)
	// While the strip slides a press can miss, so the gesture is repeated until it has had its effect.
	dragRight := func(from int, done func() bool) {
		t.Helper()
		rig.Eventually(t, "the drag has had its effect", func() bool {
			if done() {
				return true
			}
			d.xdotool(t, "mousemove %d %d sleep 1 mousedown 1", x+from, y+20)
			for right := 50; right <= 500; right += 50 {
				d.xdotool(t, "sleep 0.1 mousemove %d %d", x+from+right, y+20)
			}
			d.xdotool(t, "sleep 0.2 mouseup 1 sleep 1")
			return done()
		})
	}

	last := d.Start(d.site + "/last")
	d.sees(t, strip, "mine* last[Harness]")
	d.xdotool(t, "mousemove %d %d sleep 1 click 1", x+tabAt, y+20)
	d.sees(t, inFront, "last")
	last.Expect(`click("#count"); get_text("#count")`, "1")
	dragRight(tabAt, func() bool { return last.Try(`page_info()`).Code() == "tab_gone" })
	d.stop(last)
	d.sees(t, strip, "mine* last")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("last"))

	moved := d.Start(d.site + "/moved")
	d.sees(t, strip, "mine* moved[Harness]")
	d.openOwnTab(t, "other")
	dragRight(labelAt, func() bool { return d.browser.InWorker(t, `(await chrome.tabs.get(%s)).index`, tab("moved")) == "2" })
	d.sees(t, strip, "mine* other moved[Harness]")
	moved.Expect(`click("#count"); get_text("#count")`, "1")
	d.stop(moved)
	d.sees(t, strip, "mine* other")
}
