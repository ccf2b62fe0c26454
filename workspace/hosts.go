package workspace

import (
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Hosts limits where documents may come from. Each entry is a host, or
// *.domain for its subdomains, with an optional :port. An empty list is no limit.
type Hosts []string

// ParseHosts checks entries and spells them as browsers spell hosts.
func ParseHosts(entries []string) (Hosts, error) {
	var hosts Hosts
	for _, entry := range entries {
		name, port := splitEntry(strings.ToLower(strings.TrimSpace(entry)))
		domain, wildcard := strings.CutPrefix(name, "*.")
		domain, valid := canonicalHost(domain)
		if number, err := strconv.Atoi(port); port != "" {
			valid, port = valid && err == nil && number >= 1 && number <= 65535, strconv.Itoa(number)
		}
		if !valid {
			return nil, fault.New(fault.InvalidArgument, "%.100q is not a host", entry).
				Then("write example.com, *.example.com or localhost:3000, in ASCII (xn--) form, with no scheme or path")
		}
		if wildcard {
			domain = "*." + domain
		}
		if port != "" {
			domain = net.JoinHostPort(domain, port)
		}
		hosts = append(hosts, domain)
	}
	return hosts, nil
}

func canonicalHost(name string) (string, bool) {
	if address := net.ParseIP(name); address != nil {
		return address.String(), true
	}
	name = strings.TrimSuffix(name, ".")
	foreign := func(char rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_.", char) }
	return name, !strings.ContainsFunc(name, foreign) && !slices.Contains(strings.Split(name, "."), "")
}

func splitEntry(entry string) (name, port string) {
	if name, port, err := net.SplitHostPort(entry); err == nil {
		return name, port
	}
	return strings.TrimSuffix(strings.TrimPrefix(entry, "["), "]"), ""
}

// covers reports whether everything that name and port stand for is in the list.
func (h Hosts) covers(name, port string) bool {
	return len(h) == 0 || slices.ContainsFunc(h, func(entry string) bool {
		allowed, allowedPort := splitEntry(entry)
		suffix, wildcard := strings.CutPrefix(allowed, "*")
		return (allowed == name || wildcard && strings.HasSuffix(name, suffix)) && (allowedPort == "" || allowedPort == port)
	})
}

// Narrow returns the limit that results from asking for entries within h.
func (h Hosts) Narrow(entries []string) (Hosts, error) {
	asked, err := ParseHosts(entries)
	if err != nil || len(asked) == 0 {
		return h, err
	}
	for _, entry := range asked {
		if !h.covers(splitEntry(entry)) {
			return nil, fault.New(fault.HostNotAllowed, "%s is outside the allowed hosts (%s)", entry, strings.Join(h, ", ")).
				Then("a session can only narrow that list")
		}
	}
	return asked, nil
}

// Check refuses a document URL outside the list. Documents that need no
// request, such as about:blank and data: URLs, always pass.
func (h Hosts) Check(rawURL string) error {
	if len(h) == 0 {
		return nil
	}
	scheme, _, _ := strings.Cut(strings.ToLower(rawURL), ":")
	if scheme == "data" || scheme == "blob" || strings.HasPrefix(rawURL, "about:blank") || rawURL == "about:srcdoc" {
		return nil
	}
	// Only the authority matters, and Go is stricter than Chrome about the rest.
	origin := rawURL
	if start := len(scheme) + len("://"); start < len(rawURL) {
		if end := strings.IndexAny(rawURL[start:], `/\?#`); end >= 0 {
			origin = rawURL[:start+end]
		}
	}
	if parsed, err := url.Parse(origin); err == nil && (scheme == "http" || scheme == "https") {
		port := parsed.Port()
		if port == "" {
			port = map[string]string{"http": "80", "https": "443"}[scheme]
		}
		if name, valid := canonicalHost(strings.ToLower(parsed.Hostname())); valid && h.covers(name, port) {
			return nil
		}
	}
	return fault.New(fault.HostNotAllowed, "%.200s is outside this session's hosts (%s)", rawURL, strings.Join(h, ", ")).
		Then("stay on those, or start a session that allows it")
}
