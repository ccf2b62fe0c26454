package tab

import (
	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/runtime"
)

// A background tab loses its emulated focus with its attachment. Were the page to hear the focus come back, a
// password manager would show its menu again, and end this attachment too.
const (
	muteFocus = `{
		const heard = new AbortController();
		const options = { capture: true, signal: heard.signal };
		for (const type of ['focus', 'focusin']) addEventListener(type, (event) => event.stopImmediatePropagation(), options);
		addEventListener('webhelm-refocused', () => heard.abort(), options);
		setTimeout(() => heard.abort(), 1000); // in case this attachment ends first
	}`
	unmuteFocus = `dispatchEvent(new Event('webhelm-refocused'))`
)

func (t *Tab) emulateFocus() {
	if t.config.Evicted {
		t.root.Send(runtime.NewEvaluateArgs(muteFocus))
		defer t.root.Send(runtime.NewEvaluateArgs(unmuteFocus))
	}
	t.root.Send(emulation.NewSetFocusEmulationEnabledArgs(true))
}
