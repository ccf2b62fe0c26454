package promises

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// helperTour calls helpers so that their optional keys appear too. It prints one [name, result] a line.
// It also runs on earlier releases, so put a newer helper's call under "if 'name' in globals():".
const helperTour = `
import json
def see(helper, *args, **named):
    result = helper(*args, **named)
    print(json.dumps([helper.__name__, result]))
    return result

see(snapshot); see(get_text); see(page_info); see(current_tab); see(ensure_real_tab)
see(wait_for_load); see(wait_for_text, 'Send'); see(wait_for_url, home); see(wait_for_element, '#send')
see(wait_for_network_idle, idle_ms=50); see(iframe_target, '/frame'); see(http_get, home)
see(fill_input, '#name', 'Ada'); see(type_text, '!'); see(select_option, '#size', 'large'); see(set_checked, '#gift')
see(hover, '#count'); see(scroll_into_view, '#count'); see(scroll, 5, 5); see(click_at_xy, 700, 400); see(dispatch_key, '#count')
see(upload_file, '#file', see(capture_screenshot)); see(save_pdf, 'page.pdf'); see(set_viewport, 900, 700)
see(click, '#ask'); see(page_info); see(handle_dialog, False)
see(click, '#receipt'); see(wait_for_download, timeout=60)
first = current_tab()
see(switch_tab, see(click, '#popup')['new_tabs'][0]); see(list_tabs); see(close_tab); switch_tab(first)
switch_tab(click('#popup')['new_tabs'][0]); see(click, '#close'); switch_tab(first)
see(fill_input, '#code', 'abc'); see(click, '#file')
see(click, '#missing'); goto_url(home); see(click, '#broken'); goto_url(home); see(click, '#slow', timeout=2); goto_url(home)
see(click, '#next'); see(go_back); see(reload); see(goto_url, home)
click('#name'); see(press_key, 'Enter')
see(new_tab, home); console_messages(); network_requests(); cdp('Page.enable'); reload()
js("void fetch('/slow'), fetch('/broken').catch(() => 0)")
while not all(any(key in request for request in network_requests()) for key in ['pending', 'error', 'status']):
    wait(0.05)
see(console_messages); see(network_requests)
print(json.dumps(['drain_events', [dict(e, params={}) for e in drain_events()]]))
`

// addResults adds the keys and types of what helpers and commands really return.
func (s surface) addResults(t *testing.T, h *rig.Home) {
	origin := serveShop(t)
	session := h.Start(origin)
	for line := range strings.Lines(session.Exec(fmt.Sprintf("home = %q", origin+"/") + helperTour)) {
		var seen [2]any
		check(t, json.Unmarshal([]byte(line), &seen))
		s.addShape(fmt.Sprintf("helper %s: result", seen[0]), seen[1])
	}

	see := func(name string, args ...string) {
		var result any
		h.JSON(&result, append(strings.Fields(name), args...)...)
		s.addShape("command webhelm "+name+": result", result)
	}
	see("session start", "--url", origin, "--allow", "127.0.0.1")
	see("session list")
	see("session endpoint", session.ID)
	see("session export", session.ID, "--out", "exported.json")
	see("session log", session.ID)
	see("status")
	see("session stop", session.ID)
	see("session stop", "--all")
	see("platform list")
	see("platform queue list")
	s.addShape("command webhelm platform run: result",
		withInput(t, h, fmt.Sprintf(`{"url": %q}`, origin), "platform", "run", "generic", "open", "--config"))
	s.addShape("command webhelm harness init: result", withInput(t, h, `{"name": "shop", "adapter": "generic"}`, "harness", "init"))
	see("harness list")
	see("harness status", "shop")
	see("harness stop", "shop")
	see("agent list", "--json")
	s.addShape("rpc ensureWorkspace: result", call(t, h, "ensureWorkspace", object{"name": "Shop", "allow": []string{"shop.test"}}))
	s.addShape("rpc deleteWorkspace: result", call(t, h, "deleteWorkspace", object{"name": "Shop"}))
}

// addShape adds the type of a JSON value and of all that it holds. A null promises only its key.
func (s surface) addShape(path string, value any) {
	switch value := value.(type) {
	case object:
		s.add("%s is an object", path)
		for key, inner := range value {
			s.add("%s.%s", path, key)
			s.addShape(path+"."+key, inner)
		}
	case []any:
		s.add("%s is a list", path)
		for _, inner := range value {
			s.addShape(path+"[]", inner)
		}
	case string:
		s.add("%s is a string", path)
	case float64:
		s.add("%s is a number", path)
	case bool:
		s.add("%s is a boolean", path)
	}
}
