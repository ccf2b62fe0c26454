package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

type browserTab struct{ ID, Type, URL string }

// browserTabs asks the managed Chrome itself, most recently shown first.
func browserTabs(t *testing.T, h *rig.Home) []browserTab {
	t.Helper()
	address := strings.Split(h.Endpoint(), "/")[2]
	response, err := http.Get("http://" + address + "/json/list")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var tabs []browserTab
	if err := json.NewDecoder(response.Body).Decode(&tabs); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(tabs, func(tab browserTab) bool { return tab.Type != "page" })
}

func hasTab(tabs []browserTab, id string) bool {
	return slices.ContainsFunc(tabs, func(tab browserTab) bool { return tab.ID == id })
}

func sessionsOf(h *rig.Home) (list client.SessionList) {
	h.JSON(&list, "session", "list")
	return list
}

func TestTwentyFirstCallsGiveOneDaemonAndOneChrome(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	results := make([]rig.Result, 20)
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() { results[i] = h.Run("session", "start") })
	}
	calls.Wait()
	outcomes := map[string]int{}
	for _, result := range results {
		outcomes[result.Code()]++
	}
	if outcomes[""] != 8 || outcomes["workspace_full"] != 12 {
		t.Errorf("want 8 sessions and 12 refusals, got %v: %v", outcomes, results)
	}
	daemons, browsers := 0, 0
	for _, command := range h.Processes() {
		if strings.Contains(command, "daemon serve") {
			daemons++
		} else if strings.Contains(command, "--remote-debugging-port") && !strings.Contains(command, "--type=") {
			browsers++
		}
	}
	if daemons != 1 || browsers != 1 {
		t.Errorf("%d daemons and %d browsers", daemons, browsers)
	}
}

func TestEightSessionsClickInTheBackground(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headed)
	origin := serve(t, pages{"/": `<button onclick="note(event.isTrusted)">Add</button>`})
	h.Resize(9)
	sessions := make([]*rig.Session, 8)
	for i := range sessions {
		sessions[i] = h.Start(origin)
	}
	sessions[0].Exec(`js("document.cookie = 'login=ada'")`)
	person := watchPersonsTab(t, h)

	var clicking sync.WaitGroup
	for _, s := range sessions {
		clicking.Go(func() {
			result := s.Try("for _ in range(50): click('button', timeout=30)\njs('[truth.filter(Boolean).length, truth.length, document.cookie]')")
			if got := strings.TrimSpace(result.Stdout); got != `[50,50,"login=ada"]` {
				t.Errorf("got %s %s", got, result.Stderr)
			}
		})
	}
	clicking.Wait()
	sessions[1].Exec("new_tab(); capture_screenshot(); close_tab()")
	if seen := person(); seen != "visible" {
		t.Errorf("the person's tab went through: %s", seen)
	}
}

func TestTheGuard(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	origin := serve(t, pages{"/": `<button onclick="window.open('/')">Open</button>`})
	mine, theirs := h.Start(origin), h.Start(origin)
	mine.Exec(prelude)
	theirChannel := theirs.Exec(`cdp('Target.attachToTarget', targetId=current_tab()['target_id'], flatten=True)['sessionId']`)
	persons := slices.DeleteFunc(browserTabs(t, h), func(tab browserTab) bool { return tab.URL != "about:blank" })[0].ID

	for _, script := range []string{
		`cdp('Target.createTarget', url='about:blank')`,
		`cdp('Target.sendMessageToTarget', targetId=current_tab()['target_id'], message=json.dumps({'id': 1, 'method': 'Target.createTarget'}))`,
	} {
		if said := mine.Fails(script, "use_new_tab"); !strings.Contains(said, "new_tab()") {
			t.Errorf("the refusal does not name new_tab(): %s", said)
		}
	}
	for _, id := range []string{theirs.TargetID, persons} {
		mine.Expect(fmt.Sprintf(`id = %q
sorted({code(switch_tab, id), code(close_tab, id), code(activate_tab, id), code(js, '1', target_id=id), code(snapshot, target_id=id),
  *(code(cdp, 'Target.' + method, targetId=id, flatten=True) for method in ['attachToTarget', 'closeTarget', 'activateTarget', 'getTargetInfo'])})`, id), `["not_owner"]`)
	}
	mine.Expect(fmt.Sprintf(`code(cdp, 'Runtime.evaluate', session_id=%[1]q, expression='1'), code(cdp, 'Target.detachFromTarget', sessionId=%[1]q)`, theirChannel), `["not_owner","not_owner"]`)
	mine.Expect(`sorted({code(cdp, method) for method in ['Browser.close', 'Browser.crash', 'Target.createBrowserContext', 'Target.setDiscoverTargets',
  'Network.clearBrowserCookies', 'Storage.clearCookies', 'Extensions.loadUnpacked']} | {code(goto_url, 'chrome://quit')})`, `["not_allowed"]`)
	theirs.Exec("drain_events(); reload()")
	mine.Expect(fmt.Sprintf(`[t['targetId'] for t in cdp('Target.getTargets')['targetInfos']] == [t['targetId'] for t in list_tabs()] == [%q], %q in json.dumps(drain_events())`,
		mine.TargetID, theirs.TargetID), `[true,false]`)

	mine.Exec(`switch_tab(click('button')['new_tabs'][0]); wait_for_text('Open'); click('button'); new_tab()`)
	var stopped client.Stopped
	h.JSON(&stopped, "session", "stop", mine.ID)
	if left := browserTabs(t, h); stopped.ClosedTabs != 4 || len(left) != 2 || !hasTab(left, persons) || !hasTab(left, theirs.TargetID) {
		t.Errorf("closed %d, and left %v", stopped.ClosedTabs, left)
	}
	if h.JSON(&stopped, "session", "stop", mine.ID); stopped.ClosedTabs != 0 {
		t.Errorf("a second stop closed %d", stopped.ClosedTabs)
	}
	mine.Fails("1", "unknown_session")
}

func TestAFullWorkspaceQueues(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	h.Resize(1)
	first := h.Start(serve(t, pages{"/": `<button onclick="window.open('/')">Open</button>`}))
	first.Fails("new_tab()", "workspace_full")
	first.Expect("click('button'); len(list_tabs())", "2")
	if result := h.Run("session", "start", "--wait", "0.2"); result.Code() != "workspace_full" {
		t.Errorf("got %+v", result)
	}
	queued := make(chan rig.Result)
	go func() { queued <- h.Run("session", "start", "--wait", "2m") }()
	h.Must("session", "stop", first.ID)
	if result := <-queued; result.Exit != 0 {
		t.Errorf("the queued start failed: %s", result.Stderr)
	}
	if h.Must("session", "stop", "--all"); sessionsOf(h).SessionCount != 0 {
		t.Error("stop --all left a session")
	}
}
