package intercept

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// Browser holds each new tab, and pauses the requests of all tabs and workers. A request comes here after
// its tab has let it pass, and also when Chrome lets go of one that a tab held: as the tab closes, or its daemon dies.
// It is not safe for concurrent use.
type Browser struct {
	conn    *browser.Conn
	reach   Reach
	enabled []*browser.Pending
}

// NewBrowser is called on the connection's reader, where onTab and decide run too. OnTab must pass the held tab's
// channel to NewTab or to Skip. What Chrome paused while there was no daemon is decided in the background.
func NewBrowser(conn *browser.Conn, onTab func(*browser.Channel, target.Info), decide func(Request)) *Browser {
	lasting := conn.Lasting()
	parking := &parking{channel: lasting}
	browser.On(lasting, func(event *fetch.RequestPausedReply) {
		if parking.claim(event) {
			return
		}
		request := requestOf(lasting, event)
		if needsParking(conn) {
			parking.adopt(&request, event)
		}
		decide(request)
	})
	browser.On(conn.Browser(), func(attached *target.AttachedToTargetReply) {
		if attached.WaitingForDebugger {
			onTab(conn.Channel(string(attached.SessionID)), attached.TargetInfo)
		}
	})
	backlog := conn.TakeBacklog()
	go func() {
		for _, event := range backlog {
			decide(requestOf(lasting, browser.Decode[fetch.RequestPausedReply](event)))
		}
	}()
	return &Browser{conn: conn}
}

// Reach is the latest that was set.
func (b *Browser) Reach() Reach { return b.reach }

// MayPause is false once nothing is known to be paused. An earlier daemon may have left the lasting channel pausing.
func (b *Browser) MayPause() bool {
	return b.reach != Nothing || b.enabled == nil && b.conn.Lasting() != b.conn.Browser()
}

// Set returns the calls that must succeed before anything relies on the new reach.
// It never disables Fetch, since that would send what an earlier daemon held here.
func (b *Browser) Set(reach Reach) []*browser.Pending {
	if reach != b.reach || b.enabled == nil && b.MayPause() {
		holding := target.NewSetAutoAttachArgs(false, false).SetFlatten(true)
		if reach != Nothing {
			holding = browser.HoldNew("page")
		}
		b.reach, b.enabled = reach, []*browser.Pending{b.conn.Browser().Send(holding), reach.pause(b.conn.Lasting())}
	}
	return b.enabled
}

// Skip lets a tab that Chrome holds go on, with nothing intercepted.
func Skip(held *browser.Channel) {
	held.Send(browser.RuntimeRunIfWaitingForDebugger)
	held.Detach()
}

// passLife is how long a request may take from one CDP session that pauses it to the next.
const passLife = 30 * time.Second

// Passes remembers the writes that were let pass, since each CDP session on their way pauses them again.
// It is safe for concurrent use, and the zero value is ready to use.
type Passes struct {
	mu     sync.Mutex
	passes []pass
}

type pass struct {
	content [sha256.Size]byte
	at      time.Time
	seenBy  []*browser.Channel
}

func contentOf(r Request) [sha256.Size]byte {
	return sha256.Sum256([]byte(r.FrameID + " " + r.Method + " " + r.URL + " " + r.Body))
}

// Give is called before a write is continued.
func (p *Passes) Give(r Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.passes = slices.DeleteFunc(p.passes, func(old pass) bool { return time.Since(old.at) > passLife })
	p.passes = append(p.passes, pass{contentOf(r), time.Now(), []*browser.Channel{r.channel}})
}

// Use reports whether another CDP session has let the request pass. Each session can use a pass once.
func (p *Passes) Use(r Request) bool {
	content := contentOf(r)
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.passes, func(given pass) bool {
		return given.content == content && time.Since(given.at) < passLife && !slices.Contains(given.seenBy, r.channel)
	})
	if at >= 0 {
		p.passes[at].seenBy = append(p.passes[at].seenBy, r.channel)
	}
	return at >= 0
}
