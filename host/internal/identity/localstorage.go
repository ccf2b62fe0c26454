package identity

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"strings"

	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/store"
)

// Keys and values stay JSON throughout: decoding would damage the lone surrogates of compressed text.
type (
	storageID struct {
		StorageKey     string `json:"storageKey"`
		IsLocalStorage bool   `json:"isLocalStorage"`
	}
	getItems struct {
		StorageID storageID `json:"storageId"`
	}
	setItem struct {
		StorageID storageID       `json:"storageId"`
		Key       json.RawMessage `json:"key"`
		Value     json.RawMessage `json:"value"`
	}
	itemEvent struct {
		StorageID     storageID
		Key, NewValue json.RawMessage
	}
	// createHidden makes a page that is in no window, and ends with the connection.
	createHidden struct {
		URL              string `json:"url"`
		BrowserContextID string `json:"browserContextId"`
		Background       bool   `json:"background"`
		Hidden           bool   `json:"hidden"`
	}
)

func (getItems) Method() string     { return "DOMStorage.getDOMStorageItems" }
func (setItem) Method() string      { return "DOMStorage.setDOMStorageItem" }
func (createHidden) Method() string { return "Target.createTarget" }

// localStorageOf names the storage that an origin has as a tab's own page.
func localStorageOf(origin string) storageID { return storageID{origin + "/", true} }

// originOf returns the origin of a web address, or "".
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// Watcher follows the localStorage of one tab's pages, on a CDP session that nothing else uses.
type Watcher struct {
	channel *browser.Channel
	unsaved *changeLog
}

// Watch follows one of an identity's tabs, until it closes or the connection ends.
func (k *Keeper) Watch(ctx context.Context, conn *browser.Conn, name, targetID string) (*Watcher, error) {
	channel, err := conn.Attach(ctx, targetID)
	if err != nil {
		return nil, err
	}
	w := &Watcher{channel, &k.named(name).unsaved}
	channel.Listen(w.hear)
	channel.Send(browser.Command("DOMStorage.enable"))
	// A popup, or a tab of an earlier daemon's, has run unwatched.
	browser.Then(channel, browser.PageGetFrameTree, func(reply *page.GetFrameTreeReply, err error) {
		if err == nil {
			w.Read(reply.FrameTree.Frame.URL)
		}
	})
	return w, nil
}

// Live reports whether the watcher still follows its tab.
func (w *Watcher) Live() bool { return w != nil && w.channel.Context().Err() == nil }

func (w *Watcher) hear(event browser.Event) {
	if !strings.HasPrefix(event.Method, "DOMStorage.") {
		return
	}
	changed := browser.Decode[itemEvent](event)
	origin := originOf(changed.StorageID.StorageKey)
	switch {
	case changed.StorageID != localStorageOf(origin): // sessionStorage, or a frame's under another site
	case event.Method == "DOMStorage.domStorageItemsCleared":
		w.unsaved.add(origin, store.ItemChanges{Cleared: true})
	default:
		w.unsaved.add(origin, store.ItemChanges{Values: map[string]string{string(changed.Key): string(changed.NewValue)}})
	}
}

// Read takes in all items of the page that the tab has loaded, including changes that no watched tab saw. It does not block.
func (w *Watcher) Read(address string) {
	origin := originOf(address)
	if origin == "" {
		return
	}
	browser.Then(w.channel, getItems{localStorageOf(origin)}, func(reply *struct{ Entries [][2]json.RawMessage }, err error) {
		if err != nil {
			return // the tab has moved on
		}
		all := store.ItemChanges{Cleared: true, Values: map[string]string{}}
		for _, entry := range reply.Entries {
			all.Values[string(entry[0])] = string(entry[1])
		}
		w.unsaved.add(origin, all)
	})
}

// restoreItems fills a new context's localStorage. Chrome writes it only through
// a page of the same origin, so a hidden tab loads an empty stand-in for each.
func restoreItems(ctx context.Context, conn *browser.Conn, contextID string, items []store.Item) error {
	if len(items) == 0 {
		return nil
	}
	byOrigin := map[string][]store.Item{}
	for _, item := range items {
		byOrigin[item.Origin] = append(byOrigin[item.Origin], item)
	}
	var tab target.CreateTargetReply
	if err := call(ctx, conn.Browser(), createHidden{"about:blank", contextID, true, true}, &tab); err != nil {
		return err
	}
	defer conn.Browser().Send(target.NewCloseTargetArgs(tab.TargetID))
	for origin, items := range byOrigin {
		err := restoreOrigin(ctx, conn, string(tab.TargetID), origin, items)
		if browser.AsCDPError(err) != nil {
			slog.Warn("Chrome refused a site's stored localStorage", "origin", origin, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func restoreOrigin(ctx context.Context, conn *browser.Conn, tabID, origin string, items []store.Item) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	channel, err := conn.Attach(ctx, tabID)
	if err != nil {
		return err
	}
	defer channel.Detach()
	if err := intercept.StandIn(channel, nil).Wait(ctx, nil); err != nil {
		return err
	}
	if err := channel.Send(page.NewNavigateArgs(origin+"/")).Wait(ctx, nil); err != nil {
		return err
	}
	var calls []*browser.Pending
	for _, item := range items {
		calls = append(calls, channel.Send(setItem{localStorageOf(origin), json.RawMessage(item.Key), json.RawMessage(item.Value)}))
	}
	// The page passes its writes on by itself. A request that the browser answers gives it the time.
	return browser.WaitAll(ctx, append(calls, channel.Send(runtime.NewEvaluateArgs("navigator.storage?.estimate()").SetAwaitPromise(true)))...)
}
