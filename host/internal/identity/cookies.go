package identity

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/storage"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const noCookies = "[]"

// cookie has the fields that Chrome both reports and accepts. An expiry of -1 is a session cookie's.
type cookie struct {
	Name         string          `json:"name"`
	Value        string          `json:"value"`
	Domain       string          `json:"domain"`
	Path         string          `json:"path"`
	Expires      float64         `json:"expires"`
	HTTPOnly     bool            `json:"httpOnly,omitempty"`
	Secure       bool            `json:"secure,omitempty"`
	SameSite     string          `json:"sameSite,omitempty"`
	Priority     string          `json:"priority,omitempty"`
	SourceScheme string          `json:"sourceScheme,omitempty"`
	SourcePort   int             `json:"sourcePort,omitempty"`
	PartitionKey json.RawMessage `json:"partitionKey,omitempty"`
}

type setCookies struct {
	Cookies          []cookie `json:"cookies"`
	BrowserContextID string   `json:"browserContextId"`
}

func (setCookies) Method() string { return "Storage.setCookies" }

// readCookies returns a context's cookies as JSON, in an order that makes equal jars equal texts.
func readCookies(ctx context.Context, conn *browser.Conn, contextID string) (string, error) {
	var reply struct {
		Cookies []struct {
			cookie
			// Opaque marks a cookie of one anonymous frame, which must not become everyone's.
			Opaque bool `json:"partitionKeyOpaque"`
		}
	}
	if err := call(ctx, conn.Browser(), storage.NewGetCookiesArgs().SetBrowserContextID(cdpbrowser.ContextID(contextID)), &reply); err != nil {
		return "", err
	}
	var encoded []string
	for _, found := range reply.Cookies {
		if !found.Opaque {
			encoded = append(encoded, string(plainjson.Must(found.cookie)))
		}
	}
	slices.Sort(encoded)
	return "[" + strings.Join(encoded, ",") + "]", nil
}

func restoreCookies(ctx context.Context, conn *browser.Conn, contextID, stored string) error {
	var cookies []cookie
	if err := json.Unmarshal([]byte(stored), &cookies); err != nil {
		return err
	}
	// One call each, since Chrome refuses a whole list for one cookie that it dislikes.
	var calls []*browser.Pending
	for _, one := range cookies {
		if one.Secure {
			one.SourceScheme = "" // localhost may set a Secure cookie over HTTP, but Chrome refuses to be told so
		}
		calls = append(calls, conn.Browser().Send(setCookies{[]cookie{one}, contextID}))
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	for i, sent := range calls {
		err := sent.Wait(ctx, nil)
		if browser.AsCDPError(err) != nil {
			slog.Warn("Chrome refused a stored cookie", "domain", cookies[i].Domain, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
