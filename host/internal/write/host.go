package write

import (
	"net"

	"golang.org/x/net/publicsuffix"
)

// NameOf returns a host without its port.
func NameOf(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		return name
	}
	return host
}

// Domain returns what a host's owner registered, such as example.co.uk. A host with none, such as localhost:3000, is its own.
func Domain(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(NameOf(host))
	if err != nil {
		return host
	}
	return domain
}
