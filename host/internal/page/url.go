package page

import (
	"net"
	"net/url"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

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
