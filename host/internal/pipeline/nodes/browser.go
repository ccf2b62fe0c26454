package nodes

import (
	"context"
	"encoding/json"

	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/pause"
)

type browserPort struct {
	Browser tabs.BrowserHandle `json:"browser"`
}

type pagePort struct {
	Page tabs.PageHandle `json:"page"`
}

func (p pagePort) handle() tabs.PageHandle { return p.Page }

// onPage defines a node whose first input is a page.
func onPage[In interface{ handle() tabs.PageHandle }, Out any](name, doc string, run func(context.Context, *tabs.Page, In) (Out, error)) *Node {
	return define(name, doc, func(ctx context.Context, env *Env, in In) (out Out, err error) {
		page, err := env.Browsers.Page(in.handle())
		if err != nil {
			return out, err
		}
		return run(ctx, page, in)
	})
}

type navigation struct {
	pagePort
	URL       string `json:"url"`
	WaitUntil string `json:"waitUntil,omitempty" choices:"load domcontentloaded networkidle0 networkidle2"`
}

type press struct {
	pagePort
	Selector          string `json:"selector"`
	WaitForNavigation bool   `json:"waitForNavigation,omitempty"`
}

type typing struct {
	pagePort
	Selector string  `json:"selector"`
	Text     string  `json:"text"`
	DelayMs  float64 `json:"delayMs,omitempty"`
}

type script struct {
	pagePort
	Expression string `json:"expression"`
}

type awaited struct {
	pagePort
	Selector  string   `json:"selector"`
	TimeoutMs *float64 `json:"timeoutMs,omitempty"`
}

func browserNodes() []*Node {
	return []*Node{
		define("browser::create", "Starts a session, which is stopped when the run ends.",
			func(ctx context.Context, env *Env, _ none) (browserPort, error) {
				handle, err := env.Browsers.Create(ctx)
				return browserPort{handle}, err
			}),
		define("browser::createPage", "Opens a tab in the session.", func(ctx context.Context, env *Env, in browserPort) (pagePort, error) {
			handle, err := env.Browsers.CreatePage(ctx, in.Browser)
			return pagePort{handle}, err
		}),
		define("browser::close", "Stops the session and closes its tabs.", func(_ context.Context, env *Env, in browserPort) (none, error) {
			return none{}, env.Browsers.Close(in.Browser)
		}),
		onPage("page::goto", "Loads a URL; a relative one resolves against the page's. `waitUntil` defaults to `load`.",
			func(ctx context.Context, page *tabs.Page, in navigation) (none, error) {
				return none{}, page.Goto(ctx, in.URL, in.WaitUntil)
			}),
		onPage("page::click", "Clicks the one visible match. `waitForNavigation` waits up to 30 s for the next page to load.",
			func(ctx context.Context, page *tabs.Page, in press) (none, error) {
				_, err := page.Click(ctx, in.Selector, in.WaitForNavigation)
				return none{}, err
			}),
		onPage("page::type", "Types after what the field holds; `webhelm::fill_input` replaces it.",
			func(ctx context.Context, page *tabs.Page, in typing) (none, error) {
				return none{}, page.Type(ctx, in.Selector, in.Text, durations.Milliseconds(in.DelayMs))
			}),
		onPage("page::close", "Closes the tab.", func(ctx context.Context, page *tabs.Page, _ pagePort) (none, error) {
			return none{}, page.Close(ctx)
		}),
		onPage("page::display", "The document's whole HTML.", func(ctx context.Context, page *tabs.Page, _ pagePort) (out struct {
			Content string `json:"content"`
		}, err error) {
			out.Content, err = page.HTML(ctx)
			return out, err
		}),
		onPage("page::evaluate", "Runs JavaScript in the page and awaits its value.", func(ctx context.Context, page *tabs.Page, in script) (out struct {
			Result json.RawMessage `json:"result"`
		}, err error) {
			out.Result, err = page.Call(ctx, "js", tabs.Args{"expression": in.Expression})
			return out, err
		}),
		onPage("page::waitForSelector", "Waits for a match; false on timeout, by default after 30 s.", waitForSelector),
		define("webhelm::popup", "Waits for a tab that a page opened, and gives it as a page. Of several, it prefers one whose address starts with `url`.",
			func(ctx context.Context, env *Env, in struct {
				browserPort
				URL string `json:"url,omitempty"`
			}) (pagePort, error) {
				handle, err := env.Browsers.Popup(ctx, in.Browser, in.URL)
				return pagePort{handle}, err
			}),
	}
}

func waitForSelector(ctx context.Context, page *tabs.Page, in awaited) (out struct {
	Found bool `json:"found"`
}, err error) {
	timeout := tabs.NavigationTimeout
	if in.TimeoutMs != nil {
		timeout = durations.Milliseconds(*in.TimeoutMs)
	} else {
		ctx = pause.WithDefaults(ctx)
	}
	err = page.Into(ctx, &out.Found, "wait_for_element", tabs.Args{"selector": in.Selector, "timeout": timeout.Seconds()})
	return out, err
}
