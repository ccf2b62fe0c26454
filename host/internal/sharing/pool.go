package sharing

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// Config is what all browsers use.
type Config struct {
	Home      string
	DB        *store.DB
	Ledger    *Ledger
	Consent   *consent.Book
	Extension Extension
	// Life ends when the daemon stops. Its cause is the error of any later attempt to connect.
	Life context.Context
	// Go runs work in the background, unless Life has ended.
	Go func(work func(context.Context))
	// OnChange is called when tabs may have changed. It must not block.
	OnChange func()
}

// Extension is what sharing needs from the extension in each browser, by the browser's key.
type Extension interface {
	Connected(browserKey string) bool
	// Await reports whether the extension connects before ctx ends.
	Await(ctx context.Context, browserKey string) bool
	// Offers lists the tabs on offer, newest first. The key "" means every browser.
	Offers(ctx context.Context, browserKey string) ([]Offer, error)
	Claim(ctx context.Context, browserKey, sessionID, targetID string) error
	Release(ctx context.Context, browserKey, targetID string) error
	// AwaitBehind returns once a popup that Chrome showed is behind the person's tab, or the extension has given up.
	AwaitBehind(ctx context.Context, browserKey, targetID string) error
	// OpenTab opens a blank tab in the background, in the profile that the browser started in.
	OpenTab(ctx context.Context, browserKey, url string) (targetID string, err error)
	// Writes is the person's setting, in their own browser, for sites that have no rule. It must not block or call back.
	Writes(browserKey string) workspace.Writes
	// Taken lists the tabs that the person has taken from sessions, and that no daemon has given up yet.
	Taken(ctx context.Context, browserKey string) ([]string, error)
}

// Pool is the browsers that are in use.
type Pool struct {
	config Config

	mu       sync.Mutex
	browsers map[string]*Browser
	users    map[*Browser]int
}

// NewPool returns an empty pool.
func NewPool(config Config) *Pool {
	return &Pool{config: config, browsers: map[string]*Browser{}, users: map[*Browser]int{}}
}

// Use returns a provider's browser, without connecting to it. The caller releases it.
func (p *Pool) Use(source provider.Provider) *Browser {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.browsers[source.Key()]
	if b == nil {
		b = newBrowser(p, source)
		p.browsers[b.key] = b
	} else {
		b.setProvider(source) // the newer one may know an address that was not stored
	}
	p.users[b]++
	return b
}

// Release ends one use. After the last the browser is disconnected, unless it has tabs left to close.
func (p *Pool) Release(b *Browser) {
	p.mu.Lock()
	p.users[b]--
	unused := p.users[b] == 0 && !b.can.StaysConnected && (b.can.Disposable || !b.hasClosing())
	if unused {
		delete(p.browsers, b.key)
		delete(p.users, b)
	}
	p.mu.Unlock()
	if unused {
		b.disconnect(fault.New(fault.Cancelled, "no session uses this browser"))
		b.downloads.Abandon()
		b.currentProvider().Release()
	}
}

// ifUnused runs end unless the browser is in use, and lets no use begin meanwhile. Sessions that lost an earlier run of it do not count.
func (p *Pool) ifUnused(b *Browser, end func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	unused := p.users[b] == b.lostSessions()
	if unused {
		end()
	}
	return unused
}

// Find returns a browser that is in use. It does not count as a use.
func (p *Pool) Find(key string) (*Browser, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b, ok := p.browsers[key]
	return b, ok
}

// All returns the browsers that are in use.
func (p *Pool) All() []*Browser {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.browsers))
}

// Disconnect ends every connection for good, and fails its calls with reason. The browsers keep running.
func (p *Pool) Disconnect(reason error) {
	for _, b := range p.All() {
		b.disconnect(reason)
	}
}

// forgetTab deletes a tab's row in the background.
func (p *Pool) forgetTab(nonce string) {
	p.config.Go(func(context.Context) {
		if err := p.config.DB.DeleteTab(context.Background(), nonce); err != nil {
			slog.Warn("cannot forget a tab", "error", err)
		}
	})
}
