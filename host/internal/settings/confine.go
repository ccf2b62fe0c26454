package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
)

// Confined reports whether the caller has only MCP or a session endpoint.
func (c Caller) Confined() bool { return len(c.Roots) > 0 || c.Folder != "" || c.missing }

// Path resolves a file that the caller named, and refuses one that lies
// outside a confined caller's roots or in the state folder, also by way of a link.
func (c Caller) Path(path string) (string, error) {
	if c.missing {
		return "", errNoCaller
	}
	if c.Folder != "" {
		return c.pathInFolder(path)
	}
	abs := c.Abs(path)
	if !c.Confined() {
		return abs, nil
	}
	state, err := home.Locate("")
	if err != nil {
		return "", err
	}
	// Some clients start their servers in /, which says nothing of what they should reach.
	roots := slices.DeleteFunc(slices.Clone(c.Roots), func(root string) bool { return root == c.Cwd && filepath.Dir(root) == root })
	results := []string{filepath.Join(state, home.Downloads), filepath.Join(state, home.Screenshots)}
	resolved, ok := followLinks(abs)
	switch {
	case ok && isInside(resolved, results...):
		return resolved, nil
	case ok && isInside(resolved, state):
		return "", fault.New(fault.NotAllowed, "%s is in webhelm's state folder, which holds the logins", path).Then("use a path outside it")
	case ok && isInside(resolved, roots...):
		return resolved, nil
	}
	return "", fault.New(fault.NotAllowed, "%s is outside the folders that this client may use", path).
		Then("use a path inside %s", strings.Join(append(roots, results[0]), " or "))
}

func (c Caller) pathInFolder(path string) (string, error) {
	resolved, ok := followLinks(Caller{Cwd: c.Folder}.Abs(path))
	if !ok || !isInside(resolved, c.Folder) {
		return "", fault.New(fault.NotAllowed, "%.200s is on the browser's machine, whose files this client may not use", path).
			Then("give a plain name such as report.pdf; a file to upload must be sent first, as the server's instructions say")
	}
	return resolved, nil
}

// isInside also compares the folders themselves, since on macOS and Windows one has many spellings.
func isInside(path string, folders ...string) bool {
	for _, folder := range folders {
		folder, _ = followLinks(folder)
		wanted, _ := os.Stat(folder)
		for above, below := path, ""; above != below; above, below = filepath.Dir(above), above {
			if found, _ := os.Stat(above); above == folder || os.SameFile(found, wanted) {
				return true
			}
		}
	}
	return false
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
