package process

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/internal/settings"
)

// LookPath finds a program as the caller's shell would, not as the daemon's.
func LookPath(caller settings.Caller, name string) (string, bool) {
	candidates := []string{caller.Abs(name)}
	if !strings.ContainsAny(name, `/\`) {
		candidates = nil
		for _, dir := range filepath.SplitList(caller.Get("PATH")) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, true
		}
	}
	return "", false
}
