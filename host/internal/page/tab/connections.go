package tab

import (
	"net/url"

	"github.com/webhelm/webhelm/host/fault"
)

// maxConnections is how many HTTP/1.1 connections Chrome opens to one host, for all the tabs of a cookie jar.
const maxConnections = 6

// OriginOf returns "" for an address that is not HTTP.
func OriginOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !IsHTTP(address) {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// ConnectionShortage explains a load that waits for a connection, or returns nil.
func (t *Tab) ConnectionShortage(address string) *fault.Error {
	origin := OriginOf(address)
	if origin == "" || t.config.Neighbours == nil {
		return nil
	}
	busy, others := 0, 0
	for _, tab := range t.config.Neighbours() {
		before := busy
		for _, request := range tab.Network.Matching(func(r *Request) bool { return OriginOf(r.URL) == origin }) {
			if request.multiplexed {
				return nil
			}
			// A document that has no answer yet is waiting too.
			if request.Pending && (request.Type != "Document" || request.Status != 0) {
				busy++
			}
		}
		if busy > before && tab != t {
			others++
		}
	}
	switch {
	case busy < maxConnections:
		return nil
	case others == 0:
		return fault.New(fault.Timeout, "this tab's open requests hold all %d connections that Chrome makes to %s", maxConnections, origin).
			Then("goto_url('about:blank') first, which ends them")
	}
	return fault.New(fault.Timeout, "open requests, such as event streams, in %d other tab(s) hold all %d connections that Chrome makes to %s", others, maxConnections, origin).
		Then("close one of your tabs on that host or wait for another session to finish; a server with HTTP/2 has no such limit")
}
