package extension

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestGroups(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		managed: scenes{aPersonsGroupIsLeftAlone, aGroupMovesWithItsTabs},
		both:    scenes{workspacesAreGroups, popupsJoinWithoutTheFocus, aTabDraggedOutIsThePersons, aClosedTabIsReported},
	})
}

func workspacesAreGroups(t *testing.T, d *desk) {
	const name = `Q3 <b>"報告"</b>`
	d.ensureWorkspace(t, name, 3)
	d.openOwnTab(t, "mine")
	first := d.Start(d.site + "/a")
	first.Exec(`new_tab("` + d.site + `/b")`)
	d.Start(d.site + "/c")
	other := d.Start(d.site+"/d", "--workspace", name)
	d.sees(t, groups, "Harness: a, b, c; "+name+": d")
	d.sees(t, `await chrome.action.getBadgeText({})`, "3")
	d.sees(t, inFront, "mine")
	d.sees(t, `(await chrome.tabGroups.query({ title: 'Harness' }))[0].color`, "purple")

	d.stop(first)
	d.stop(other)
	d.sees(t, groups, "Harness: c")
	d.sees(t, `await chrome.action.getBadgeText({})`, "1")
}

func aPersonsGroupIsLeftAlone(t *testing.T, d *desk) {
	mine := d.openOwnTab(t, "mine")
	d.browser.InWorker(t, `await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: %s }), { title: 'Harness' })`, mine)
	s := d.Start(d.site + "/a")
	d.sees(t, groups, "Harness: a; Harness: mine")

	guest := d.openOwnTab(t, "guest")
	d.browser.InWorker(t, `await chrome.tabs.group({ tabIds: %s, groupId: (await chrome.tabs.get(%s)).groupId })`, guest, tab("a"))
	s.Expect(`len(list_tabs())`, "1")
	d.stop(s)
	d.sees(t, groups, "Harness: guest; Harness: mine")
}

func popupsJoinWithoutTheFocus(t *testing.T, d *desk) {
	d.openOwnTab(t, "mine")
	s := d.Start(d.site + "/a")
	s.Exec(`click("#blank"); click("#sized")`)
	// Chrome names no opener for this one over DevTools.
	s.Exec(`x, y = js("(b => [b.x + 5, b.y + 5])(plain.getBoundingClientRect())")
for kind in ("mousePressed", "mouseReleased"):
    cdp("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1, modifiers=2)`)
	d.sees(t, groups, "Harness: a, from-control-click, from-link, sized")
	d.sees(t, inFront, "mine")
	rig.Eventually(t, "the session owns its popups", func() bool { return s.Exec(`len(list_tabs())`) == "4" })
	s.Expect(`switch_tab(next(tab for tab in list_tabs() if tab["title"] == "sized"))
click("#count"); capture_screenshot(); get_text("#count")`, "1")
	d.stop(s)
	d.sees(t, groups, "")
}

func aTabDraggedOutIsThePersons(t *testing.T, d *desk) {
	s := d.Start(d.site + "/taken")
	d.Start(d.site + "/other")
	d.sees(t, groups, "Harness: other, taken")
	id := d.browser.InWorker(t, "%s", tab("taken"))
	d.browser.InWorker(t, `await chrome.tabs.ungroup(%s)`, id)
	d.sees(t, `(await chrome.tabs.get(`+id+`)).autoDiscardable`, "true")
	failsWith(t, s.Try(`click("#count")`), "tab_gone", "person")

	d.stop(s)
	d.sees(t, groups, "Harness: other")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id) // fails if the session closed it
}

func aClosedTabIsReported(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, tab("a"))
	failsWith(t, s.Try(`page_info()`), "tab_gone")
	s.Exec(`new_tab("` + d.site + `/b")`)
	d.sees(t, groups, "Harness: b")
}

func aGroupMovesWithItsTabs(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	d.sees(t, groups, "Harness: a")
	window := d.browser.InWorker(t, `(await chrome.windows.create({ url: 'about:blank' })).id`)
	defer d.browser.InWorker(t, `await chrome.windows.remove(%s)`, window)
	d.browser.InWorker(t, `await chrome.tabGroups.move((await chrome.tabs.get(%s)).groupId, { windowId: %s, index: -1 })`, tab("a"), window)
	d.browser.InWorker(t, `await chrome.windows.update((await chrome.windows.getAll()).find(({ id }) => id !== %s).id, { focused: true })`, window)
	later := d.Start(d.site + "/b")
	d.sees(t, groups, "Harness: a, b")
	later.Expect(`click("#count"); capture_screenshot(); get_text("#count")`, "1")
	s.Expect(`click("#count"); get_text("#count")`, "1")
}
