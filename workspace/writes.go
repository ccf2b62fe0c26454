package workspace

import (
	"slices"

	"github.com/webhelm/webhelm/host/fault"
)

// Writes says what becomes of a request that would change something. The zero value sets no limit, like AllowWrites.
type Writes string

// The settings, from the loosest to the strictest.
const (
	AllowWrites Writes = "allow"
	AskWrites   Writes = "ask"
	DenyWrites  Writes = "deny"
)

func (w Writes) rank() int { return slices.Index([]Writes{"", AllowWrites, AskWrites, DenyWrites}, w) }

// ParseWrites checks a setting. "" stays unset.
func ParseWrites(text string) (Writes, error) {
	if Writes(text).rank() < 0 {
		return "", fault.New(fault.InvalidArgument, "%.40q is no setting for writes", text).Then("use allow, ask or deny")
	}
	return Writes(text), nil
}

// Strictest returns the strictest of the settings.
func Strictest(first Writes, others ...Writes) Writes {
	return slices.MaxFunc(append([]Writes{first}, others...), func(a, b Writes) int { return a.rank() - b.rank() })
}

// Limits reports whether some write may be held or refused.
func (w Writes) Limits() bool { return w.rank() > AllowWrites.rank() }

// checkGate refuses the calls that would send a request past the gate for writes, or change one that it has checked.
func (s Scope) checkGate(domain, method string, given params) error {
	passes := false
	switch method {
	case "Fetch.continueRequest", "Network.continueInterceptedRequest":
		passes = given["url"] != nil || given["method"] != nil || given["postData"] != nil
	case "Network.setBypassServiceWorker":
		passes = string(given["bypass"]) != "true"
	case "Network.loadNetworkResource":
		passes = true
	}
	if !s.Gated || !passes && domain != "ServiceWorker" {
		return nil
	}
	return fault.New(fault.NotAllowed, "%s could send a write unchecked, and this session's writes are gated", method).Then("let the page make the request")
}

// Looser reports whether w lets through a write that limit would hold or refuse.
func (w Writes) Looser(limit Writes) bool { return limit.Limits() && w.rank() < limit.rank() }
