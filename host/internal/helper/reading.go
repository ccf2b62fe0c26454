package helper

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/look"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/tab"
)

type snapshotArgs struct {
	InteractiveOnly bool   `json:"interactive_only" default:"true" help:"false adds headings and text"`
	Within          string `json:"within" default:"null" log:"selector" help:"a selector; list only what lies in it"`
	Find            string `json:"find" default:"null" help:"keep the lines that hold this text, and their context"`
	Changes         bool   `json:"changes" default:"false" help:"only what differs from the last snapshot"`
	MaxChars        int    `json:"max_chars" default:"100000" help:"cut here, and say how much is left"`
	TargetID        tabID  `json:"target_id" default:"null" help:"another of your tabs, or a frame"`
}

func snapshot(ctx context.Context, session Session, a snapshotArgs) (string, error) {
	if a.MaxChars < 1 {
		return "", fault.New(fault.InvalidArgument, "max_chars is %d", a.MaxChars).Then("give a positive number")
	}
	tab, err := session.Tab(ctx, string(a.TargetID))
	if err != nil {
		return "", err
	}
	return settledText(ctx, tab, settleWait, func() (string, error) {
		return look.Snapshot(ctx, tab, look.SnapshotOptions{
			WithText: !a.InteractiveOnly, Within: a.Within, Find: a.Find, Changes: a.Changes, MaxChars: a.MaxChars, Frame: string(a.TargetID),
		})
	})
}

// excerptArgs choose a part of a long text.
type excerptArgs struct {
	MaxChars int `json:"max_chars" default:"20000" obvious:"true" help:"cut here, and say how to go on"`
	Start    int `json:"start" default:"0" obvious:"true" help:"the character to begin at"`
}

func (a excerptArgs) excerpt() read.Excerpt {
	return read.Excerpt{Start: a.Start, MaxChars: a.MaxChars}
}

// elementWait is how long a helper without a timeout waits for its element.
const elementWait = 5 * time.Second

func getMarkdown(ctx context.Context, tab *page.Tab, a struct {
	Selector string `json:"selector" default:"\"body\"" log:"selector" obvious:"true" help:"read only this element"`
	Section  string `json:"section" default:"null" help:"a heading, with its subsections"`
	excerptArgs
}) (string, error) {
	return settledText(ctx, tab, settleWait, func() (string, error) {
		text, err := read.Markdown(ctx, tab, a.Selector, a.Section, elementWait)
		if err != nil {
			return "", err
		}
		return a.excerpt().Of(tab.Typed.ForPage().Blot(text))
	})
}

func networkRequest(ctx context.Context, tab *page.Tab, a struct {
	ID int `json:"id" obvious:"true" help:"from network_requests()"`
	excerptArgs
}) (read.RequestDetail, error) {
	return read.Request(ctx, tab, a.ID, a.excerpt())
}

func reading() []*Helper {
	return []*Helper{
		define("look", "Wait for what the last action began, and return what a person sees: text, and controls as [e3 button \"Save\"]. Later looks give only what differs.", lookAtPage).readOnly().core().
			says("look/looking/looked", "at {within|the page}").follows(),

		define("snapshot", "List the page's controls, one a line, each with a ref to use as the selector [data-ref=e3].", snapshot).readOnly().
			says("list/listing/listed", "the controls of {within|the page}"),

		onTab("get_text", "Return an element's visible text, shadow roots and frames included; for a field, its value; for a PDF, its text.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Selector string `json:"selector" default:"\"body\"" log:"selector" obvious:"true" help:"a ref such as e3, text=Save, label=Email, or CSS"`
				actionTimeout
			}) (string, error) {
				return settledText(ctx, tab, a.Timeout.Duration(), func() (string, error) { return read.Text(ctx, tab, a.Selector, a.Timeout.Duration()) })
			}).readOnly().replayed().core().says("read/reading/read", "{selector|the page}"),

		onTab("get_markdown", "Return the visible content as Markdown, with links, tables and code.", getMarkdown).readOnly().replayed().
			says("read/reading/read", "{selector|the page}"),

		onTab("get_table", "Return a table or grid as rows of strings, the header first. One that draws or loads as it scrolls is read whole.", getTable).readOnly().pressesWith("next").replayed().
			says("read/reading/read", "a table"),

		onTab("page_info", "Return {url, title, w, h, sx, sy, pw, ph}: window, scroll position and page size. While a dialog is open, {dialog}.",
			func(ctx context.Context, tab *page.Tab, _ struct{}) (any, error) {
				return settledValue(ctx, tab, func() (any, error) { return read.Info(ctx, tab) })
			}).readOnly().
			says("read/reading/read", "the page's title and size"),

		onTab("get_clipboard", "Return what this session last copied, by a key or a page's Copy button. It is not the person's clipboard.",
			func(ctx context.Context, tab *page.Tab, a struct {
				Type string `json:"type" default:"\"text/plain\"" help:"or text/html, or image/png in base64"`
			}) (string, error) {
				return settledValue(ctx, tab, func() (string, error) { return read.Clipboard(ctx, tab, a.Type), nil })
			}).readOnly().replayed().says("read/reading/read", "its clipboard"),

		onTab("console_messages", "Return the tab's latest console messages and uncaught errors, as {type, text, earlier_page}.",
			func(ctx context.Context, tab *page.Tab, _ struct{}) ([]tab.ConsoleMessage, error) {
				return tab.ReadConsole(ctx), nil
			}).readOnly().says("read/reading/read", "the console"),

		onTab("network_requests", "Return the tab's latest requests, as {id, method, url, type, status, error, pending}.",
			func(_ context.Context, tab *page.Tab, _ struct{}) ([]tab.Request, error) {
				return read.Requests(tab), nil
			}).readOnly().says("list/listing/listed", "the page's requests"),

		onTab("network_request", "Return one request with its request_body and body, less credentials.", networkRequest).readOnly().
			says("read/reading/read", "one of the page's requests"),
	}
}
