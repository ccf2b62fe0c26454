// Package identity keeps named cookie jars. Each is a browser context, which Chrome holds in memory
// only, so its cookies and localStorage are copied to the store and put back after a restart.
package identity

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/store"
)

// stepTimeout bounds each exchange with the browser.
const stepTimeout = 15 * time.Second

// Keeper holds all identities. It is safe for concurrent use.
type Keeper struct {
	db *store.DB

	mu   sync.Mutex
	jars map[string]*jar
}

// jar is one identity.
type jar struct {
	name string
	// contextID is the last browser context that was filled to the end. Changing it takes both busy and Keeper.mu.
	contextID string
	// busy is held while the jar is filled, saved or deleted.
	busy sync.Mutex
	// cookies are those in the store.
	cookies string
	unsaved changeLog
}

// Load reads the identities from the store.
func Load(ctx context.Context, db *store.DB) (*Keeper, error) {
	rows, err := db.Identities(ctx)
	k := &Keeper{db: db, jars: map[string]*jar{}}
	for _, row := range rows {
		k.jars[row.Name] = &jar{name: row.Name, contextID: row.BrowserContextID, cookies: row.Cookies}
	}
	return k, err
}

func (k *Keeper) named(name string) *jar {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.jars[name] == nil {
		k.jars[name] = &jar{name: name, cookies: noCookies}
	}
	return k.jars[name]
}

func (k *Keeper) move(j *jar, contextID string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	j.contextID = contextID
}

// Contexts returns the identities' names by their browser contexts, some of which may have ended.
func (k *Keeper) Contexts() map[string]string {
	k.mu.Lock()
	defer k.mu.Unlock()
	names := map[string]string{}
	for name, j := range k.jars {
		if j.contextID != "" {
			names[j.contextID] = name
		}
	}
	return names
}

// NewContext makes an empty browser context, which outlasts the connection.
func NewContext(ctx context.Context, conn *browser.Conn) (string, error) {
	var created target.CreateBrowserContextReply
	// A caller who leaves must still learn the id, to dispose of it.
	err := call(context.WithoutCancel(ctx), conn.Browser(), target.NewCreateBrowserContextArgs(), &created)
	return string(created.BrowserContextID), err
}

// Open returns an identity's browser context. If the browser has none for it, one is made and filled from the store.
func (k *Keeper) Open(ctx context.Context, conn *browser.Conn, name string) (contextID string, err error) {
	j := k.named(name)
	j.busy.Lock()
	defer j.busy.Unlock()
	var held target.GetBrowserContextsReply
	if err := call(ctx, conn.Browser(), browser.Command("Target.getBrowserContexts"), &held); err != nil {
		return "", err
	}
	if slices.Contains(held.BrowserContextIDs, cdpbrowser.ContextID(j.contextID)) {
		return j.contextID, k.db.UseIdentity(ctx, name, j.contextID)
	}
	if contextID, err = NewContext(ctx, conn); err != nil {
		return "", err
	}
	// It is recorded only when full, or a save would replace the logins with a part of them.
	if err = k.fill(ctx, conn, j, contextID); err == nil {
		err = k.db.UseIdentity(context.WithoutCancel(ctx), name, contextID)
	}
	if err != nil {
		conn.Browser().Send(target.NewDisposeBrowserContextArgs(cdpbrowser.ContextID(contextID)))
		return "", err
	}
	k.move(j, contextID)
	return contextID, nil
}

func (k *Keeper) fill(ctx context.Context, conn *browser.Conn, j *jar, contextID string) error {
	// The last run's pages may have changed items since its last save.
	if err := k.write(ctx, j, j.cookies); err != nil {
		return err
	}
	items, err := k.db.IdentityItems(ctx, j.name)
	if err != nil {
		return err
	}
	if err := restoreCookies(ctx, conn, contextID, j.cookies); err != nil {
		return err
	}
	return restoreItems(ctx, conn, contextID, items)
}

// Save stores what has changed in an identity. If the browser no longer has it, the stored cookies stay.
func (k *Keeper) Save(ctx context.Context, conn *browser.Conn, name string) error {
	j := k.named(name)
	j.busy.Lock()
	defer j.busy.Unlock()
	if j.contextID == "" {
		return nil
	}
	cookies, err := readCookies(ctx, conn, j.contextID)
	if browser.AsCDPError(err) != nil || conn.Context().Err() != nil {
		err = nil
	}
	return cmp.Or(k.write(context.WithoutCancel(ctx), j, cmp.Or(cookies, j.cookies)), err)
}

func (k *Keeper) write(ctx context.Context, j *jar, cookies string) error {
	changes := j.unsaved.take()
	if cookies == j.cookies && len(changes) == 0 {
		return nil
	}
	if err := k.db.SaveIdentity(ctx, j.name, cookies, changes); err != nil {
		j.unsaved.putBack(changes)
		return err
	}
	j.cookies = cookies
	return nil
}

// Delete forgets an identity. It returns its browser context, for the caller to dispose of, or "" if there was no such identity.
func (k *Keeper) Delete(ctx context.Context, name string) (contextID string, err error) {
	j := k.named(name)
	j.busy.Lock()
	defer j.busy.Unlock()
	if err := k.db.DeleteIdentity(ctx, name); err != nil {
		return "", err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	contextID, j.contextID = j.contextID, ""
	delete(k.jars, name)
	return contextID, nil
}

func call(ctx context.Context, channel *browser.Channel, args, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return channel.Send(args).Wait(ctx, reply)
}
