package tab

import (
	"net"
	"net/url"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// IsHTTP is true of http and https.
func IsHTTP(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// Relative leaves out the origin of an address on the tab's own site.
func (t *Tab) Relative(address string) string { return RelativeTo(t.URL(), address) }

// RelativeTo leaves out the origin of an address if that is base's.
func RelativeTo(base, address string) string {
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" {
		return address
	}
	if rest, ok := strings.CutPrefix(address, parsed.Scheme+"://"+parsed.Host+"/"); ok {
		return "/" + rest
	}
	return address
}

// BlankPrefix starts the address under which a tab is opened, before its nonce.
const BlankPrefix = "about:blank#webhelm-"

// CleanURL checks an address and gives a bare host its scheme.
func CleanURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	scheme, rest, _ := strings.Cut(text, ":")
	switch strings.ToLower(scheme) {
	case "about", "data", "blob", "file", "chrome", "edge", "brave", "chrome-extension", "view-source":
		if rest != "" {
			return text, nil
		}
	case "http", "https":
		if host, ok := strings.CutPrefix(rest, "//"); ok && hostOf(host) != "" {
			return text, nil
		}
	default:
		host := hostOf(text)
		if host == "localhost" || net.ParseIP(host) != nil {
			return "http://" + text, nil
		}
		if strings.Contains(strings.Trim(host, "."), ".") && !strings.Contains(text, "@") && !strings.HasPrefix(rest, "//") {
			return "https://" + text, nil
		}
	}
	return "", fault.New(fault.InvalidURL, "%.200q is not a URL that a tab can load", text).Then("write it like https://example.com/page")
}

func hostOf(afterScheme string) string {
	if end := strings.IndexAny(afterScheme, `/\?#`); end >= 0 {
		afterScheme = afterScheme[:end]
	}
	parsed, err := url.Parse("http://" + afterScheme)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}
