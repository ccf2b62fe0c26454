package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

// outside makes one CDP call on a tab of the managed Chrome, as no session could.
func outside(t *testing.T, h *rig.Home, targetID, method string, params map[string]any) string {
	t.Helper()
	return outsideAt(t, h.Endpoint(), targetID, method, params)
}

func outsideAt(t *testing.T, endpoint, targetID, method string, params map[string]any) string {
	t.Helper()
	address := strings.Split(endpoint, "/")[2]
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+address+"/devtools/page/"+targetID, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer conn.Close()
	var reply struct {
		Result struct{ Result struct{ Value string } }
	}
	if err := conn.WriteJSON(map[string]any{"id": 1, "method": method, "params": params}); err != nil {
		t.Fatal(err)
	}
	_ = conn.ReadJSON(&reply) // a call that ends the tab is not answered
	return reply.Result.Result.Value
}

// watchPersonsTab returns a function that lists every state of visibility that the person's tab has had since.
func watchPersonsTab(t *testing.T, h *rig.Home) func() string {
	tabs := browserTabs(t, h)
	id := tabs[slices.IndexFunc(tabs, func(tab browserTab) bool { return tab.URL == "about:blank" })].ID
	evaluate := func(expression string) string {
		return outside(t, h, id, "Runtime.evaluate", map[string]any{"expression": expression})
	}
	evaluate(`var seen = [document.visibilityState]; document.onvisibilitychange = () => seen.push(document.visibilityState)`)
	return func() string { return evaluate(`seen.join()`) }
}
