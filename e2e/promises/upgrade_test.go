//go:build release

package promises

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestANewDaemonAdoptsAReleasedOnesSessions(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		for _, mode := range rig.Modes {
			t.Run(mode.Name, func(t *testing.T) { upgrade(t, rig.Release(t, commit).NewHome(t, mode)) })
		}
	})
}

func TestAReleasedIdentityGoesOnAndMoves(t *testing.T) {
	h, site := rig.Release(t, "c2af71e").NewHome(t, rig.Headless), serveShop(t)
	old := h.Start(site, "--identity", "work")
	old.Exec(`js("document.cookie = 'login=before'; localStorage.token = 'kept'")`)
	old.Exec(`js(r"""localStorage.packed = '\ud800é'; localStorage.empty = ''; localStorage.large = 'x'.repeat(2e6)
document.cookie = '__Host-a=1; Secure; Path=/; Max-Age=9999'; document.cookie = 'b=2; Secure; SameSite=None; Partitioned'""")`)
	rig.Eventually(t, "the release has stored the items", func() bool {
		stored := h.Stored()
		return len(stored[filepath.Join(h.Dir, "webhelm.db")])+len(stored[filepath.Join(h.Dir, "webhelm.db-wal")]) > 2e6
	})
	h.Must("daemon", "stop")
	h.Program = rig.Binary()
	old.Expect(`js("document.cookie = 'login=after'; localStorage.token")`, "kept")
	const cookies = `sorted(str({**c, 'expires': int(c['expires']), 'sourceScheme': ''}) for c in cdp('Network.getCookies')['cookies'])`
	before := old.Exec(cookies)
	h.Must("session", "stop", old.ID)
	moved := h.Start(site, "--identity", "work")
	moved.Expect(cookies, before)
	moved.Expect(`js(r"[localStorage.token, localStorage.packed == '\ud800é', localStorage.empty, localStorage.large.length]")`, `["kept",true,"",2000000]`)
}

func TestTodaysClientsMeetAReleasedDaemon(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) { meetOlderDaemon(t, rig.Release(t, commit)) })
}

func upgrade(t *testing.T, h *rig.Home) {
	origin := serveShop(t)
	busy := h.Start(origin)
	fenced := h.Start(origin, "--allow", "127.0.0.1", "--browser", "managed") // an earlier release takes no --allow in a personal browser
	busy.Exec(`js("document.cookie = 'login=ada'"); click('#count'); fill_input('#name', 'Ada'); click('#popup')`)
	const listTabs = `[tab['target_id'] for tab in list_tabs()], current_tab()['target_id']`
	tabs := busy.Exec(listTabs)
	before := h.Status()
	if h.Personal != nil {
		h.Personal.TurnOnDeveloperMode(h.T) // the extension reloads itself when the new daemon rewrites it
	}

	h.Must("daemon", "stop")
	h.Program = rig.Binary()
	after := h.Status()
	if after.Daemon.PID == before.Daemon.PID || after.Browser.PID != before.Browser.PID || after.Daemon.SessionCount != 2 {
		t.Fatalf("before %+v, after %+v", before, after)
	}
	busy.Expect(listTabs, tabs)
	busy.Expect(`click('#count'); get_text('#count'), get_text('#name'), js('document.cookie')`, `["2","Ada","login=ada"]`)
	fenced.Fails(fmt.Sprintf("goto_url(%q)", strings.Replace(origin, "127.0.0.1", "localhost", 1)), "host_not_allowed")

	// So far `install` has not run again.
	if h.Personal != nil {
		h.Personal.Install(h)
		reloadExtension(t, h.Personal)
		rig.Eventually(t, "the new extension serves the session", func() bool { return busy.Try("page_info()").Exit == 0 })
		busy.Expect(listTabs, tabs)
	}
	busy.Expect(`click('#count'); get_text('#count')`, "3")
	h.Start(origin).Expect(`js('document.cookie')`, "login=ada")
	var stopped struct {
		Closed int `json:"closed_tabs"`
	}
	h.JSON(&stopped, "session", "stop", busy.ID)
	if stopped.Closed != 2 {
		t.Errorf("stopping the session closed %d tabs, want its own and its popup", stopped.Closed)
	}
}
