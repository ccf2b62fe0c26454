package workspace

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

func scopeOfMine() Scope {
	mine := func(id string) bool { return id == "mine" }
	return Scope{OwnsTarget: mine, OwnsChannel: mine, CheckURL: Hosts{"a.test"}.Check}
}

var guardCases = []struct {
	channel, method, params string
	want                    fault.Code
}{
	{"", "Runtime.evaluate", `{"expression":"1"}`, ""},
	{"mine", "Page.screencastFrameAck", `{"sessionId":1}`, ""},
	{"", "Target.attachToTarget", `{"targetId":"mine","flatten":true}`, ""},
	{"", "Target.attachToTarget", `{"targetId":"mine"}`, fault.NotAllowed},
	{"", "Target.createTarget", `nonsense`, fault.UseNewTab},
	{"", "Target.sendMessageToTarget", `{"message":"{\"method\":\"Target.sendMessageToTarget\",\"params\":{\"message\":\"{\\\"method\\\":\\\"Target.createTarget\\\"}\"}}"}`, fault.UseNewTab},
	{"", "Target.sendMessageToTarget", `{"targetId":"mine","message":"{}"}`, fault.NotAllowed},
	{"theirs", "Runtime.evaluate", `{}`, fault.NotOwner},
	{"", "Target.closeTarget", `{"targetId":"mine","target\u0049d":"theirs"}`, fault.NotOwner},
	{"", "Target.closeTarget", `{"targetId":["mine"]}`, fault.NotOwner},
	{"", "Target.detachFromTarget", `{"sessionId":"theirs"}`, fault.NotOwner},
	{"", "Target.exposeDevToolsProtocol", `{"targetId":"mine"}`, fault.NotAllowed},
	{"", "Browser.close", ``, fault.NotAllowed},
	{"", "Browser.close ", ``, fault.InvalidArgument},
	{"", "Page.navigate", `{"url":"https://b.test/"}`, fault.HostNotAllowed},
	{"", "Page.navigate", `{"url":"chrome://inducebrowsercrashforrealz"}`, fault.NotAllowed},
}

func TestGuardVerdicts(t *testing.T) {
	for _, tc := range guardCases {
		if _, err := scopeOfMine().Check(tc.channel, tc.method, json.RawMessage(tc.params)); fault.CodeOf(err) != tc.want {
			t.Errorf("%+v gave %v", tc, err)
		}
	}
}

func FuzzGuard(f *testing.F) {
	for _, tc := range guardCases {
		f.Add(tc.channel, tc.method, []byte(tc.params))
	}
	f.Fuzz(func(t *testing.T, channel, method string, raw []byte) {
		sent, err := scopeOfMine().Check(channel, method, raw)
		if err != nil {
			return
		}
		var params map[string]json.RawMessage
		if err := json.Unmarshal(sent, &params); err != nil {
			t.Fatalf("passed params that are no object: %s", sent)
		}
		domain, name, _ := strings.Cut(method, ".")
		open := []string{"getTargets", "getTargetInfo", "attachToTarget", "detachFromTarget", "activateTarget", "closeTarget", "setAutoAttach", "getVersion"}
		var target string
		foreign := params["targetId"] != nil && (json.Unmarshal(params["targetId"], &target) != nil || target != "mine")
		if foreign || channel != "" && channel != "mine" || slices.Contains([]string{"Target", "Browser", "Extensions"}, domain) && !slices.Contains(open, name) {
			t.Fatalf("passed %q %s %s", channel, method, sent)
		}
	})
}
