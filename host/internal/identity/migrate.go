package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	cdpruntime "github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Up to schema 8, an identity was a browser context whose cookies and localStorage were copied to the database.
// They move to a file in its folder when the daemon starts, and from there into its profile at its first launch.

const importFile = "webhelm-import.json"

// stepTimeout bounds the import of the cookies, and of each site's items.
const stepTimeout = 30 * time.Second

const maxImportRuns = 4

type logins struct {
	Cookies json.RawMessage `json:"cookies"`
	Items   []store.Item    `json:"items"`
}

// Migrate moves identities out of the database. It also ends an import that the last daemon left unfinished.
func (f *Folders) Migrate(ctx context.Context, db *store.DB) error {
	err := db.MoveIdentities(ctx, func(row store.Identity) error {
		return cmp.Or(
			f.write(row.Name, importFile, logins{json.RawMessage(row.Cookies), row.Items}),
			f.write(row.Name, recordFile, Identity{row.Name, row.CreatedAt, row.LastUsedAt}),
		)
	})
	for _, each := range f.List() {
		dir := home.ProfileOf(f.Home, each.Name)
		if _, missing := os.Stat(filepath.Join(dir, importFile)); missing != nil {
			continue
		}
		if importing, running := browser.Adopt(ctx, dir); running {
			err = cmp.Or(err, importing.Close(ctx))
		}
	}
	return err
}

// RenewImport takes the cookies to import from a tab that is still open in the identity's old browser context.
func (f *Folders) RenewImport(ctx context.Context, name string, tab *browser.Channel) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	stored, pending, err := readImport(home.ProfileOf(f.Home, name))
	if !pending {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	cookies, err := browser.ReadCookies(ctx, tab)
	if err != nil {
		return err
	}
	stored.Cookies = plainjson.Must(cookies)
	return f.write(name, importFile, stored)
}

func readImport(dir string) (stored logins, pending bool, err error) {
	content, err := os.ReadFile(filepath.Join(dir, importFile))
	if errors.Is(err, fs.ErrNotExist) {
		return stored, false, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	return stored, err == nil, err
}

// Import fills a profile that has logins waiting, in headless runs of the browser. Nothing makes
// Chrome write localStorage at once, so they count as moved only when a new run finds them all.
func Import(ctx context.Context, spec browser.Spec) error {
	stored, pending, err := readImport(spec.UserDataDir)
	if !pending {
		return err
	}
	spec.Headless, spec.ExtensionDir = true, ""
	failed := fault.New(fault.BrowserLaunchFailed, "the browser did not take an identity's stored logins").Then("try again; they are still stored")
	for range maxImportRuns {
		importing, conn, err := browser.Launch(ctx, spec, failed)
		if err != nil {
			return err
		}
		wroteItems, err := fill(ctx, conn, stored)
		conn.Close(failed)
		if err := cmp.Or(err, importing.Close(ctx), home.CheckRoom(spec.UserDataDir)); err != nil {
			return err
		}
		if !wroteItems {
			return os.Remove(filepath.Join(spec.UserDataDir, importFile))
		}
	}
	return failed
}

func fill(ctx context.Context, conn *browser.Conn, stored logins) (wroteItems bool, err error) {
	var cookies []browser.Cookie
	if err := json.Unmarshal(stored.Cookies, &cookies); err != nil {
		return false, err
	}
	var created target.CreateTargetReply
	if err := conn.Browser().Send(target.NewCreateTargetArgs("about:blank")).Wait(ctx, &created); err != nil {
		return false, err
	}
	inTab := func(step func(context.Context, *browser.Channel) error) error {
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		tab, err := conn.Attach(ctx, string(created.TargetID))
		if err != nil {
			return err
		}
		defer tab.Detach()
		return step(ctx, tab)
	}
	byOrigin := map[string][]store.Item{}
	for _, item := range stored.Items {
		byOrigin[item.Origin] = append(byOrigin[item.Origin], item)
	}
	for origin, items := range byOrigin {
		err := inTab(func(ctx context.Context, tab *browser.Channel) error {
			wrote, err := writeItems(ctx, tab, origin, items)
			wroteItems = wroteItems || wrote && err == nil
			return err
		})
		if browser.AsCDPError(err) != nil {
			slog.Warn("Chrome refused a site's stored localStorage", "origin", origin, "error", err)
		} else if err != nil {
			return false, err
		}
	}
	return wroteItems, inTab(func(ctx context.Context, tab *browser.Channel) error {
		if err := browser.WriteCookies(ctx, tab, cookies); err != nil {
			return err
		}
		return browser.FlushCookies(ctx, tab)
	})
}

// setItem keeps keys and values as JSON, since decoding would damage the lone surrogates of compressed text.
type setItem struct {
	StorageID struct {
		StorageKey     string `json:"storageKey"`
		IsLocalStorage bool   `json:"isLocalStorage"`
	} `json:"storageId"`
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
}

func (setItem) Method() string { return "DOMStorage.setDOMStorageItem" }

// writeItems sets an origin's items, unless it has them. Chrome reaches them only through a page of that origin, so it loads an empty stand-in.
func writeItems(ctx context.Context, tab *browser.Channel, origin string, items []store.Item) (wrote bool, err error) {
	if err := intercept.ForStandIn(tab).StandIn(ctx, nil); err != nil {
		return false, err
	}
	if err := tab.Send(cdppage.NewNavigateArgs(origin+"/")).Wait(ctx, nil); err != nil {
		return false, err
	}
	var count struct{ Result struct{ Value int } }
	if err := tab.Send(cdpruntime.NewEvaluateArgs("localStorage.length")).Wait(ctx, &count); err != nil || count.Result.Value >= len(items) {
		return false, err
	}
	var calls []*browser.Pending
	for _, item := range items {
		set := setItem{Key: json.RawMessage(item.Key), Value: json.RawMessage(item.Value)}
		set.StorageID.StorageKey, set.StorageID.IsLocalStorage = origin+"/", true
		calls = append(calls, tab.Send(set))
	}
	// The page passes its writes on by itself. A request that the browser answers gives it the time.
	return true, browser.WaitAll(ctx, append(calls, tab.Send(cdpruntime.NewEvaluateArgs("navigator.storage?.estimate()").SetAwaitPromise(true)))...)
}
