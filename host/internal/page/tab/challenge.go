package tab

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/bounded"
)

// maxChallenges is how many requests' challenges a tab remembers.
const maxChallenges = 16

// Challenge is a page's demand for an HTTP login. Chrome asks for that in a dialog of its own, which CDP cannot reach.
type Challenge struct {
	// Origin gets the password, and Realm is its name for what that protects.
	Origin string `json:"origin"`
	Realm  string `json:"realm"`
	// Load tells one demand from the next.
	Load int `json:"load"`
}

// Advice tells an agent what to do about the challenge.
func (c Challenge) Advice() string {
	return fmt.Sprintf("%s asks for an HTTP login: answer with http_login(user, name) and a name from list_secrets(), or request_human()", c.Origin)
}

type challengeHeader struct {
	request network.RequestID
	value   string
}

var (
	// answerable leaves out schemes such as Bearer, for which Chrome takes no password.
	answerable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)(^|,)\s*(Basic|Digest|NTLM|Negotiate)\b`) })
	realmOf    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)realm="([^"]*)"`) })
)

// hearChallenge reads the raw headers, since a challenge that nobody can answer may end its load with no response.
// It decodes only those of a 401.
func (n *Network) hearChallenge(event browser.Event) {
	if event.Method != "Network.responseReceivedExtraInfo" || !bytes.Contains(event.Params, []byte(`"statusCode":401`)) {
		return
	}
	info := browser.Decode[network.ResponseReceivedExtraInfoReply](event)
	headers, _ := info.Headers.Map() // then there is no challenge
	for name, value := range headers {
		if strings.EqualFold(name, "WWW-Authenticate") && answerable().MatchString(value) {
			n.Update(func(state *networkState) {
				state.challenges = bounded.Append(state.challenges, maxChallenges, challengeHeader{info.RequestID, value})
			})
		}
	}
}

// IsLoginError is true of the error with which Chrome ends a load whose challenge it cannot show.
func IsLoginError(chromeError string) bool { return chromeError == "net::ERR_INVALID_AUTH_CREDENTIALS" }

// Challenge returns the one with which the tab's present document was refused.
func (t *Tab) Challenge() (challenge Challenge, asked bool) {
	load := t.Loads.Get()
	t.Network.withLock(func(state *networkState) {
		for _, header := range state.challenges {
			if string(header.request) != load.Loader {
				continue
			}
			request := browser.OrZero(state.find(header.request))
			address, err := url.Parse(request.URL)
			if err != nil || request.Status != http.StatusUnauthorized && !IsLoginError(request.Error) {
				continue
			}
			challenge, asked = Challenge{Origin: address.Scheme + "://" + address.Host, Load: load.Commits}, true
			if realm := realmOf().FindStringSubmatch(header.value); realm != nil {
				challenge.Realm = bounded.Text(realm[1], 100)
			}
		}
	})
	return challenge, asked
}
