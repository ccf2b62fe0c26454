package browser_test

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// The library's own client is the oracle: a type must give the method that the client sends for it.
func TestCommandsAreNamedAsTheLibraryNamesThem(t *testing.T) {
	chrome, conn := connect(t)
	client := reflect.ValueOf(conn.Browser().Typed()).Elem()
	// These are spelt in Go's way, and webhelm pipelines none of them.
	irregular := []string{"GetAdScriptID", "EnableReportingAPI", "IMESetComposition", "PushNodesByBackendIDsToFrontend"}
	compared := 0
	for _, name := range strings.Fields("Accessibility Browser DOM DOMDebugger Emulation Fetch Input IO Network Page Runtime Storage Target WebAuthn") {
		domain := client.FieldByName(name)
		for i := range domain.NumMethod() {
			method := domain.Method(i)
			if method.Type().NumIn() != 2 || slices.Contains(irregular, domain.Type().Method(i).Name) {
				continue
			}
			args := reflect.New(method.Type().In(1).Elem())
			method.Call([]reflect.Value{reflect.ValueOf(context.Background()), args})
			calls := chrome.Calls("")
			if got, want := browser.MethodOf(args.Interface()), calls[len(calls)-1].Method; got != want {
				t.Errorf("%s is named %s", want, got)
			}
			compared++
		}
	}
	if compared < 200 {
		t.Errorf("only %d commands were compared", compared)
	}
}

func TestEventsAreNamedAsChromeNamesThem(t *testing.T) {
	for want, event := range map[string]any{
		"Page.domContentEventFired": &page.DOMContentEventFiredReply{}, "Runtime.consoleAPICalled": &runtime.ConsoleAPICalledReply{},
		"Target.targetCreated": &target.CreatedReply{}, "Target.targetInfoChanged": &target.InfoChangedReply{},
		"Target.attachedToTarget": &target.AttachedToTargetReply{},
	} {
		if got := browser.MethodOf(event); got != want {
			t.Errorf("%s is named %s", want, got)
		}
	}
}
