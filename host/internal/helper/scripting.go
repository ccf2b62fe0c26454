package helper

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/httptext"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	maxBodyBytes = 32 << 20
	maxRedirects = 10
)

func evaluate(ctx context.Context, session Session, a struct {
	Expression string  `json:"expression" log:"source" help:"an expression, or statements with return"`
	TargetID   tabID   `json:"target_id" default:"null" help:"another of your tabs, or an id from iframe_target()"`
	Timeout    Seconds `json:"timeout" default:"null" obvious:"true" help:"seconds; default: 10 for a busy page, 60 for a promise"`
}) (act.Value, error) {
	tab, err := session.Tab(ctx, string(a.TargetID))
	if err != nil {
		return act.Value{}, err
	}
	return act.Evaluate(ctx, tab, a.Expression, string(a.TargetID), a.Timeout.Duration())
}

func rawCDP(ctx context.Context, session Session, a struct {
	Method    string   `json:"method" log:"target" help:"such as Network.getCookies"`
	SessionID string   `json:"session_id" default:"null" help:"a CDP session that you attached; default: the current tab's"`
	Params    keywords `json:"params" default:"{}" log:"source" help:"the method's parameters"`
}) (json.RawMessage, error) {
	params, err := plainjson.Marshal(a.Params)
	if err != nil {
		return nil, err
	}
	return session.CDP(ctx, a.SessionID, a.Method, params)
}

func httpGet(ctx context.Context, session Session, a struct {
	URL     string            `json:"url" log:"target" obvious:"true" help:"an http or https address"`
	Headers map[string]string `json:"headers" default:"null" log:"source" help:"request headers"`
	Timeout Seconds           `json:"timeout" default:"20" obvious:"true" help:"seconds to wait"`
}) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.URL, nil)
	if err != nil || request.URL.Host == "" || !strings.HasPrefix(request.URL.Scheme, "http") {
		return "", fault.New(fault.InvalidURL, "%.200q is not an http or https URL", a.URL).Then("write it like https://example.com/page")
	}
	if err := cmp.Or(session.CheckURL(ctx, a.URL), session.CheckGet(a.URL)); err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0") // as browser-harness sends, whose scripts rely on it
	for name, value := range a.Headers {
		request.Header.Set(name, value)
	}
	request.Close = true
	client := http.Client{Timeout: a.Timeout.Duration(), CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) > maxRedirects {
			return errors.New("too many redirects")
		}
		return cmp.Or(session.CheckURL(ctx, next.URL.String()), session.CheckGet(next.URL.String()))
	}}
	text, err := fetchText(client, request)
	var explained *fault.Error
	var failure *url.Error
	switch {
	case err == nil || ctx.Err() != nil || errors.As(err, &explained):
		return text, err
	case errors.Is(err, context.DeadlineExceeded):
		return "", fault.New(fault.Timeout, "%s did not answer within %s", bounded.Text(a.URL, 200), client.Timeout).Then("try again with a longer timeout")
	case errors.As(err, &failure):
		err = failure.Err
	}
	return "", cannotGet(a.URL, err.Error())
}

func cannotGet(url, why string) *fault.Error {
	return fault.New(fault.HTTPError, "cannot get %s: %s", bounded.Text(url, 200), why).Then("check the address; http_get() has none of the browser's logins")
}

func fetchText(client http.Client, request *http.Request) (string, error) {
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := readText(response)
	if response.StatusCode >= http.StatusBadRequest { // the status matters more than a body that cannot be read
		return "", newStatusError(request.URL.String(), response, text)
	}
	return text, err
}

func readText(response *http.Response) (_ string, err error) {
	var body io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" { // the caller asked for it, so Go left it packed
		body, err = gzip.NewReader(body)
		if err != nil {
			return "", err
		}
	}
	data, err := io.ReadAll(io.LimitReader(body, maxBodyBytes+1))
	if len(data) > maxBodyBytes {
		return "", fault.New(fault.TooLarge, "the response is over %d MiB", maxBodyBytes>>20).Then("fetch it with Python's own urllib")
	}
	return httptext.Decode(data, response.Header.Get("Content-Type")), err
}

func scripting() []*Helper {
	return []*Helper{
		define("js", "Run JavaScript in the page's own world and return its value. Promises are awaited.", evaluate).destructive().scripted().
			says("run/running/ran", "JavaScript in the page"),

		define("cdp", "Make a raw DevTools call on this session's own tabs.", rawCDP).destructive().scripted().unconfined().readsTraffic().
			says("send/sending/sent", "the DevTools command {method}"),

		define("drain_events", "Return and forget the DevTools events of this session's tabs, as {method, params, session_id}.",
			func(_ context.Context, session Session, _ struct{}) ([]browser.Event, error) {
				return session.DrainEvents(), nil
			}).readOnly().unconfined().readsTraffic().says("read/reading/read", "DevTools events"),

		define("http_get", "Return a URL's text, fetched without the browser and its cookies.", httpGet).readOnly().unconfined().
			says("fetch/fetching/fetched", "{url}"),
	}
}
