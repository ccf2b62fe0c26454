package rig

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// timers are the product's constants that have another value in the CLI under test.
// Each is named by a folder above its declaration, so the product needs no switch for them.
var timers = []struct {
	folder, constant string
	value            time.Duration
}{
	// Tests load the machine, so Chrome gets longer to answer, to announce a popup or a download, and to show an effect.
	{"host/internal/page", "answerGrace", 4 * time.Second},
	{"host/internal/page", "AnnounceTimeout", 4 * time.Second},
	{"host/internal/page", "confirmTimeout", 3 * time.Second},
	{"host/internal/sharing", "expectTimeout", 5 * time.Second},
	{"host/internal/sharing", "popupTimeout", 15 * time.Second},
	{"host/internal/write", "InputWindow", 6 * time.Second},
	{"host/internal/gate", "arrivalTimeout", 6 * time.Second},
	{"host/internal/session", "rawTimeout", 2 * time.Minute},
	{"host/internal/routine", "followTimeout", 20 * time.Second},
	{"host/internal/mcp", "rootsTimeout", 30 * time.Second},
	{"host/internal/mcp", "overtakenWait", 5 * time.Second},
	{"host/internal/roster", "pulseTimeout", 8 * time.Second},
	// These are waited out in full.
	{"host/internal/sharing", "idleTimeout", 4 * time.Second},
	{"host/internal/mcp", "helpWait", 6 * time.Second},
	{"host/internal/mcp", "pingEvery", 2 * time.Second},
	{"host/internal/mcp", "reopenTimeout", 3 * time.Second},
	{"host/internal/mcp", "silenceTimeout", 25 * time.Second},
	{"platforms/internal/chatgpt", "linger", time.Second},
	{"platforms/internal/wechat", "managerTimeout", 15 * time.Second},
	{"platforms/internal/wechat", "reloadEvery", 6 * time.Second},
}

// edit replaces a pattern in the one source file under folder that has it.
type edit struct{ folder, pattern, replacement string }

// actionTimeout is the default `timeout` of an action. On a loaded machine a widget of several steps can take more than 5 s.
var actionTimeout = edit{"host/internal/helper", `json:"timeout" default:"5"`, `json:"timeout" default:"20"`}

// timersOverlay writes copies of the files that declare the timers, and returns the file for go build's -overlay.
func timersOverlay() (string, error) {
	dir, err := os.MkdirTemp(scratch, "timers")
	if err != nil {
		return "", err
	}
	edits := []edit{actionTimeout}
	for _, timer := range timers {
		value := fmt.Sprintf("${1}%d * time.Millisecond", timer.value.Milliseconds())
		edits = append(edits, edit{timer.folder, `(?m)^((?:const |\t)` + timer.constant + ` += ).+$`, value})
	}
	edited := map[string][]byte{}
	for _, e := range edits {
		pattern := regexp.MustCompile(e.pattern)
		path, source, err := findSource(filepath.Join(Root(), e.folder), pattern)
		if err != nil {
			return "", fmt.Errorf("%s in e2e/rig/timers.go: %w", e.pattern, err)
		}
		if earlier, ok := edited[path]; ok {
			source = earlier
		}
		edited[path] = pattern.ReplaceAll(source, []byte(e.replacement))
	}
	copies := map[string]string{}
	for path, source := range edited {
		copies[path] = filepath.Join(dir, fmt.Sprint(len(copies), ".go"))
		if err := os.WriteFile(copies[path], source, 0o600); err != nil {
			return "", err
		}
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": copies})
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

// findSource returns the one Go file under folder that matches.
func findSource(folder string, pattern *regexp.Regexp) (found string, source []byte, err error) {
	matches := 0
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		if pattern.Match(content) {
			found, source = path, content
			matches++
		}
		return err
	})
	if err == nil && matches != 1 {
		err = fmt.Errorf("%d files under %s declare it", matches, folder)
	}
	return found, source, err
}
