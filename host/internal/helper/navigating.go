package helper

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

func gotoURL(ctx context.Context, session Session, a struct {
	URL string `json:"url" log:"target" obvious:"true" help:"the address"`
	loadTimeout
}) (act.Change, error) {
	url, err := tab.CleanURL(a.URL)
	if err == nil {
		err = session.CheckURL(ctx, url)
	}
	if err != nil {
		return act.Change{}, err
	}
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return act.Change{}, err
	}
	return act.Goto(ctx, tab, url, a.Timeout.Duration())
}

type historyArgs struct {
	loadTimeout
	Resend bool `json:"resend" default:"false" help:"if the page is the answer to a form, send that form again"`
}

func navigating() []*Helper {
	return []*Helper{
		define("goto_url", "Load a URL and wait for its document. A failed load is an error; an HTTP error page comes back with status.", gotoURL).loads().core().
			says("open/opening/opened", "{url}"),

		define("go_back", "Go to the tab's previous page.",
			func(ctx context.Context, session Session, a historyArgs) (act.Change, error) {
				tab, err := session.Tab(ctx, "")
				if err != nil {
					return act.Change{}, err
				}
				return act.Back(ctx, tab, a.Resend, a.Timeout.Duration(), func(url string) error { return session.CheckURL(ctx, url) })
			}).loads().says("go/going/went", "back"),

		onTab("reload", "Load the page again.",
			func(ctx context.Context, tab *page.Tab, a historyArgs) (act.Change, error) {
				return act.Reload(ctx, tab, a.Resend, a.Timeout.Duration())
			}).loads().says("reload/reloading/reloaded", "the page"),

		onTab("set_viewport", "Give this tab a window of its own size.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Width  int `json:"width" obvious:"true" help:"CSS pixels"`
				Height int `json:"height" obvious:"true" help:"CSS pixels"`
			}) (nothing, error) {
				return nil, act.SetViewport(ctx, tab, a.Width, a.Height)
			}).says("resize/resizing/resized", "the page"),
	}
}
