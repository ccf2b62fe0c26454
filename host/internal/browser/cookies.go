package browser

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/mafredri/cdp/protocol/storage"
)

// Cookie has the fields that Chrome both reports and accepts. An expiry of -1 is a session cookie's.
type Cookie struct {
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
	Cookies []Cookie `json:"cookies"`
}

// ReadCookies returns all cookies of the jar that a tab is in.
func ReadCookies(ctx context.Context, tab *Channel) (cookies []Cookie, err error) {
	var reply struct {
		Cookies []struct {
			Cookie
			// Opaque marks a cookie of one anonymous frame, which must not become everyone's.
			Opaque bool `json:"partitionKeyOpaque"`
		}
	}
	err = tab.Send(Command("Network.getAllCookies")).Wait(ctx, &reply)
	for _, found := range reply.Cookies {
		if !found.Opaque {
			cookies = append(cookies, found.Cookie)
		}
	}
	return cookies, err
}

// WriteCookies sets cookies in the jar that a tab is in or, on the browser's own channel, in the profile that is in front.
func WriteCookies(ctx context.Context, channel *Channel, cookies []Cookie) error {
	method := "Network.setCookies"
	if channel.id == "" {
		method = "Storage.setCookies"
	}
	// One call each, since Chrome refuses a whole list for one cookie that it dislikes.
	var calls []*Pending
	for _, one := range cookies {
		if one.Secure {
			one.SourceScheme = "" // localhost may set a Secure cookie over HTTP, but Chrome refuses to be told so
		}
		calls = append(calls, channel.SendRaw(method, setCookies{[]Cookie{one}}, nil))
	}
	for i, sent := range calls {
		err := sent.Wait(ctx, nil)
		if AsCDPError(err) != nil {
			slog.Warn("Chrome refused a cookie", "domain", cookies[i].Domain, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// FlushCookies has Chrome write the cookies of a tab's profile to disk, which it otherwise does every 30 s.
// Clearing a site's cookies does that, also for a site that has none.
func FlushCookies(ctx context.Context, tab *Channel) error {
	return tab.Send(storage.NewClearDataForOriginArgs("https://flush.invalid", "cookies")).Wait(ctx, nil)
}
