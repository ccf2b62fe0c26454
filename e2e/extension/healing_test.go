package extension

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestHealing(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		personal: scenes{afterTheHostIsKilled},
		both:     scenes{afterTheWorkerStops, afterTheDaemonIsKilled, afterDaemonStop},
	})
}

// hosts returns the native hosts that this home's browsers run.
func (d *desk) hosts() (pids []int) {
	for pid, command := range d.Processes() {
		if strings.Contains(command, " chrome-extension://") {
			pids = append(pids, pid)
		}
	}
	return pids
}

// survives checks that pages, owners and the group outlast an upset, and that all still works.
func survives(t *testing.T, d *desk, upset func(host int)) {
	a, b := d.Start(d.site+"/a"), d.Start(d.site+"/b")
	a.Exec(`click("#count"); click("#blank")`)
	d.sees(t, groups, "Harness: a, b, from-link")
	const groupID = `(await chrome.tabGroups.query({}))[0].id`
	group, host := d.browser.InWorker(t, groupID), d.hosts()[0]

	upset(host)
	rig.Eventually(t, "the host has ended", func() bool { return !slices.Contains(d.hosts(), host) })

	a.Expect(`click("#count"); get_text("#count"), len(list_tabs())`, `["2",2]`)
	b.Exec(`new_tab("` + d.site + `/c")`)
	d.sees(t, groups, "Harness: a, b, c, from-link")
	d.sees(t, groupID, group)
	d.stop(a)
	d.sees(t, groups, "Harness: b, c")
}

func afterTheWorkerStops(t *testing.T, d *desk) {
	survives(t, d, func(host int) {
		d.browser.StopWorker(t)
		rig.Eventually(t, "the host has ended", func() bool { return !rig.Alive(host) })
		s := d.Start("about:blank")
		equal(t, s.Warning, "")
		d.stop(s)
	})
}

func afterTheHostIsKilled(t *testing.T, d *desk) {
	survives(t, d, func(host int) { rig.Kill(t, host) })
}

func afterTheDaemonIsKilled(t *testing.T, d *desk) {
	survives(t, d, func(int) {
		d.KillDaemon()
		d.browser.OpenPopup(t).Shows("Connected", "from-link") // with no command run: the host starts the daemon
	})
}

func afterDaemonStop(t *testing.T, d *desk) {
	taken := d.Start(d.site + "/taken")
	d.sees(t, groups, "Harness: taken")
	d.Must("daemon", "stop")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Stopped", "webhelm status")
	popup.Close()
	if _, err := os.Stat(filepath.Join(d.Dir, "daemon.stopped")); err != nil {
		t.Errorf("the host started a daemon: %v", err)
	}

	// What the person does meanwhile reaches the next daemon.
	id := d.browser.InWorker(t, "%s", tab("taken"))
	d.browser.InWorker(t, `await chrome.tabs.ungroup(%s)`, id)
	rig.Eventually(t, "the session has lost its tab", func() bool { return strings.Contains(taken.Try(`page_info()`).Stderr, "tab_gone") })
	d.stop(taken)
	d.browser.InWorker(t, `await chrome.tabs.remove(%s)`, id)

	survives(t, d, func(int) { d.Must("daemon", "stop") })
}
