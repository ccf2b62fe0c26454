package browser

import (
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/mafredri/cdp/protocol/target"
)

// Named is a command or an event that mafredri/cdp has no type for, or whose type lacks a field.
type Named interface{ Method() string }

// Command is one without parameters. The library declares no argument type for those.
type Command string

// Method implements Named.
func (c Command) Method() string { return string(c) }

// The commands without parameters that are pipelined.
const (
	AccessibilityEnable            Command = "Accessibility.enable"
	BrowserGetVersion              Command = "Browser.getVersion"
	ExtensionsGetExtensions        Command = "Extensions.getExtensions"
	InputCancelDragging            Command = "Input.cancelDragging"
	PageEnable                     Command = "Page.enable"
	PageGetFrameTree               Command = "Page.getFrameTree"
	PageStopScreencast             Command = "Page.stopScreencast"
	RuntimeEnable                  Command = "Runtime.enable"
	RuntimeRunIfWaitingForDebugger Command = "Runtime.runIfWaitingForDebugger"
	RuntimeTerminateExecution      Command = "Runtime.terminateExecution"
)

// HoldNew attaches to new targets of some types, and has each wait for RuntimeRunIfWaitingForDebugger.
func HoldNew(targetTypes ...string) *target.SetAutoAttachArgs {
	var filter target.Filter
	for _, targetType := range targetTypes {
		filter = append(filter, target.FilterEntry{Type: &targetType})
	}
	return target.NewSetAutoAttachArgs(true, true).SetFlatten(true).SetFilter(filter)
}

var methodsByType sync.Map

// MethodOf names the command or event of one of the library's types:
// *page.NavigateArgs is Page.navigate, and *page.FrameNavigatedReply is Page.frameNavigated.
func MethodOf(value any) string {
	if named, ok := value.(Named); ok {
		return named.Method()
	}
	kind := reflect.TypeOf(value)
	if known, ok := methodsByType.Load(kind); ok {
		return known.(string)
	}
	method := deriveMethod(kind)
	methodsByType.Store(kind, method)
	return method
}

func deriveMethod(kind reflect.Type) string {
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	folder, domain := path.Split(kind.PkgPath())
	if folder != "github.com/mafredri/cdp/protocol/" {
		panic(kind.String() + " is not a type of the protocol")
	}
	name := strings.TrimSuffix(strings.TrimSuffix(kind.Name(), "Args"), "Reply")
	switch domain {
	case "dom", "css", "io":
		domain = strings.ToUpper(domain)
	case "domdebugger":
		domain = "DOMDebugger"
	case "webauthn":
		domain = "WebAuthn"
	default:
		domain = strings.ToUpper(domain[:1]) + domain[1:]
	}
	// The library spells a few names in Go's way.
	switch domain + "." + name {
	case "Page.DOMContentEventFired":
		return "Page.domContentEventFired"
	case "Target.Created", "Target.Destroyed", "Target.InfoChanged", "Target.Crashed":
		return "Target.target" + name
	}
	return domain + "." + strings.ToLower(name[:1]) + name[1:]
}

// OrZero reads one of the protocol's optional fields.
func OrZero[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}
