package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
)

// Build compiles the CLI with the tests' timers, under a name and with extra arguments for go build, and returns its path.
func Build(name string, arguments ...string) (string, error) {
	overlay, err := timersOverlay()
	if err != nil {
		return "", err
	}
	return build(Root(), name, append(arguments, "-overlay", overlay)...)
}

// build copies the program that `go run` would start. Unlike `go build`, that keeps
// the linked program in Go's cache, so only the first package of a run links it.
func build(root, name string, arguments ...string) (string, error) {
	path := filepath.Join(scratch, name)
	flags := []string{"run", "-exec", "cp"}
	cgo := "CGO_ENABLED=0"
	if Race() {
		flags = append(flags, "-race")
		cgo = "CGO_ENABLED=1"
	}
	cmd := exec.Command("go", slices.Concat(flags, arguments, []string{"./cmd/webhelm", path})...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), cgo)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the CLI: %w\n%s", err, output)
	}
	return path, nil
}

// Binary is the CLI that Main built.
func Binary() string { return binary }

// Root is the checkout.
func Root() string { return checkout() }

var checkout = sync.OnceValue(func() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("no go.mod above " + start)
})

// buildSetting returns the value of a flag that the tests were built with, such as -race.
func buildSetting(flag string) string {
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == flag {
			return setting.Value
		}
	}
	return ""
}
