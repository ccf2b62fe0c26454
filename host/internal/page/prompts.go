package page

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"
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
	renderers func() []*browser.Channel
	onPrompt  func(note string)

	// The lock of frames is taken under this one.
	mu      sync.Mutex
	renewed time.Time
	// round counts the scripts that were asked for, and remove takes the present ones off new documents.
	round  int
	remove []func()
	expiry *time.Timer
	// callerHasPasskeys is true once raw CDP has an authenticator of its own.
	callerHasPasskeys bool
	// open says what Chrome may be asking. A redirect, a frame or a late timer gets past the shim.
	open string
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
	p.mu.Lock()
	defer p.mu.Unlock()
	if left := holdPromptsFor - time.Since(p.renewed); left > 0 {
		p.run(channel, left)
	}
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
func (p *prompts) hold() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.renewed) < renewPromptsAfter {
		return
	}
	p.set(holdPromptsFor)
	p.renewed = time.Now()
	p.expiry = time.AfterFunc(holdPromptsFor, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if time.Since(p.renewed) >= holdPromptsFor {
			p.withdraw()
		}
	})
}

// release gives the prompts back at once.
func (p *prompts) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.renewed) < holdPromptsFor {
		p.set(0)
		p.withdraw()
	}
	p.renewed = time.Time{}
}

func (p *prompts) leavePasskeys() {
	p.release()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.callerHasPasskeys = true
}

func (p *prompts) set(duration time.Duration) {
	p.withdraw()
	for _, channel := range p.renderers() {
		p.run(channel, duration)
	}
}

func (p *prompts) withdraw() {
	if p.expiry != nil {
		p.expiry.Stop()
	}
	for _, remove := range p.remove {
		remove()
	}
	p.round, p.remove = p.round+1, nil
}

// run has the shim run in each of a renderer's documents, and in new ones until it is withdrawn.
func (p *prompts) run(channel *browser.Channel, duration time.Duration) {
	source := fmt.Sprintf("try{(%s)()({milliseconds:%d,passkeys:%t,binding:%q})}catch{}",
		promptsBundle, duration.Milliseconds(), !p.callerHasPasskeys, promptBinding)
	round := p.round
	channel.Send(runtime.NewAddBindingArgs(promptBinding))
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(source).SetRunImmediately(true)
	browser.Then(channel, script, func(added *cdppage.AddScriptToEvaluateOnNewDocumentReply, err error) {
		if err != nil {
			return // the frame has gone
		}
		remove := func() { channel.Send(cdppage.NewRemoveScriptToEvaluateOnNewDocumentArgs(added.Identifier)) }
		p.mu.Lock()
		defer p.mu.Unlock()
		if round == p.round {
			p.remove = append(p.remove, remove)
		} else {
			remove()
		}
	})
}
