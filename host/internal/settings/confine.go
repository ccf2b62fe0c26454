package settings

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Confined reports whether the caller has only MCP or a session endpoint.
func (c Caller) Confined() bool { return len(c.Roots) > 0 || c.missing }

// Path resolves a file that the caller named, and refuses one that lies
// outside a confined caller's roots, also by way of a link.
func (c Caller) Path(path string) (string, error) {
	if c.missing {
		return "", errNoCaller
	}
	abs := c.Abs(path)
	if !c.Confined() {
		return abs, nil
	}
	if resolved, ok := followLinks(abs); ok {
		for _, root := range c.Roots {
			base, _ := followLinks(root)
			if rel, err := filepath.Rel(base, resolved); err == nil && filepath.IsLocal(rel) {
				return resolved, nil
			}
		}
	}
	return "", fault.New(fault.NotAllowed, "%s is outside the folders that this client may use", path).
		Then("use a path inside %s", strings.Join(c.Roots, " or "))
}

// followLinks resolves the part of path that exists. It fails on a dangling
// link, through which a write would land at an unchecked place.
func followLinks(path string) (string, bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, true
	}
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil || parent == path {
		return path, false
	}
	resolved, ok := followLinks(parent)
	return filepath.Join(resolved, filepath.Base(path)), ok
}

// CheckURL refuses a confined caller anything but web pages.
func (c Caller) CheckURL(url string) error {
	if c.missing {
		return errNoCaller
	}
	lower := strings.ToLower(url)
	if !c.Confined() || lower == "about:blank" || strings.HasPrefix(lower, "http://") ||
		strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "data:") {
		return nil
	}
	return fault.New(fault.NotAllowed, "this client may not load %.100q", url).Then("use an http or https URL")
}
