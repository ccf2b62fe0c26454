package page

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed prompts.bundle.js
var promptsBundle string

const (
	// holdPromptsFor outlasts the five seconds for which a press lets a page open a picker.
	holdPromptsFor = 8 * time.Second
	// renewPromptsAfter keeps actions in quick succession from each paying for a renewal.
	renewPromptsAfter = 2 * time.Second
	promptBinding     = "webhelmPrompt"
)

// prompts keeps Chrome's own prompts from opening for a while after each action, since they would block the
// tab until a person came. At other times the tab may be the person's, and they open as usual. See shims/prompts.js.
type prompts struct {
	shim     timedShim
	onPrompt func(note string)
	// callerHasPasskeys is true once raw CDP has an authenticator of its own.
	callerHasPasskeys atomic.Bool

	mu sync.Mutex
	// open says what Chrome may be asking. A redirect, a frame or a late timer gets past the shim.
	open string
}

func newPrompts(renderers func() []*browser.Channel, onPrompt func(note string)) *prompts {
	p := &prompts{onPrompt: onPrompt}
	p.shim = timedShim{renderers: renderers, binding: promptBinding, source: func(duration time.Duration) string {
		return fmt.Sprintf("try{(%s)()({milliseconds:%d,passkeys:%t,binding:%q})}catch{}",
			promptsBundle, duration.Milliseconds(), !p.callerHasPasskeys.Load(), promptBinding)
	}}
	return p
}

func (p *prompts) listen(channel *browser.Channel) {
	browser.On(channel, func(event *runtime.BindingCalledReply) {
		if event.Name == promptBinding {
			p.onPrompt(promptNote(event.Payload))
		}
	})
	browser.On(channel, func(event *network.RequestWillBeSentReply) {
		if url := event.Request.URL; event.Type == network.ResourceTypeDocument && isApplicationURL(url) {
			p.setOpen(fmt.Sprintf("whether to open %.200q in another application", url))
			p.onPrompt(p.blocking())
		}
	})
	p.shim.addRenderer(channel)
}

func isApplicationURL(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	own := []string{"data", "about", "javascript", "filesystem", "view-source", "edge", "brave"}
	return !isWebURL(url) && !slices.Contains(own, scheme) && !strings.HasPrefix(scheme, "chrome")
}

// SuspectPrompt has the next Reload dismiss any prompt of Chrome's.
func (t *Tab) SuspectPrompt() {
	if t.prompts.blocking() == "" {
		t.prompts.setOpen("for a passkey, another application or a printer")
	}
}

func (p *prompts) setOpen(question string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = question
}

// blocking describes a prompt that did open, or returns "".
func (p *prompts) blocking() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == "" {
		return ""
	}
	return "Chrome may be asking " + p.open + ", which blocks input; reload() dismisses that, or the person answers it after request_human()"
}

func promptNote(report string) string {
	switch kind, url, _ := strings.Cut(report, " "); kind {
	case "print":
		return "the page asked to print, which was not done; save_pdf() saves it"
	case "passkey":
		return "the page asked for a passkey, which was declined; use another way, or have the person do it with request_human()"
	default:
		return fmt.Sprintf("the page asked to open %.200q in another application, which was not done", url)
	}
}

// hold is called before an action's input, and goes out ahead of it.
func (p *prompts) hold() { p.shim.hold() }

// release gives the prompts back at once.
func (p *prompts) release() { p.shim.release() }

func (p *prompts) leavePasskeys() {
	p.callerHasPasskeys.Store(true)
	p.release()
}
