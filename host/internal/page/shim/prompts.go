package shim

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/internal/bounded"
)

// Prompts follows Chrome's own prompts, which would block the tab until a person came. See js/prompts.js.
type Prompts struct {
	tab *tab.Tab
	// open says what Chrome may be asking. A redirect, a frame or a late timer gets past the shim.
	open atomic.Pointer[string]
}

func (p *Prompts) listen(channel *browser.Channel) {
	browser.On(channel, func(event *network.RequestWillBeSentReply) {
		if url := event.Request.URL; event.Type == network.ResourceTypeDocument && isApplicationURL(url) {
			p.open.Store(new(fmt.Sprintf("whether to open %q in another application", bounded.Text(url, 200))))
			p.tab.NotePrompt(p.Blocking())
		}
	})
}

func isApplicationURL(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	own := []string{"data", "about", "javascript", "filesystem", "view-source", "edge", "brave"}
	return !tab.IsWebURL(url) && !slices.Contains(own, scheme) && !strings.HasPrefix(scheme, "chrome")
}

func (p *Prompts) onReport(report string) {
	switch kind, url, _ := strings.Cut(report, " "); kind {
	case "print":
		p.tab.NotePrompt("the page asked to print, which was not done; save_pdf() saves it")
	case "passkey":
		p.tab.NotePrompt("the page asked for a passkey, which was declined; use another way, or have the person do it with request_human()")
	default:
		p.tab.NotePrompt(fmt.Sprintf("the page asked to open %q in another application, which was not done", bounded.Text(url, 200)))
	}
}

// Suspect has the next reload dismiss any prompt of Chrome's.
func (p *Prompts) Suspect() {
	p.open.CompareAndSwap(nil, new("for a passkey, another application or a printer"))
}

// Dismissed records that no prompt is open.
func (p *Prompts) Dismissed() { p.open.Store(nil) }

// Blocking describes a prompt that did open, or returns "".
func (p *Prompts) Blocking() string {
	question := p.open.Load()
	if question == nil {
		return ""
	}
	return "Chrome may be asking " + *question + ", which blocks input; reload() dismisses that, or the person answers it after request_human()"
}
