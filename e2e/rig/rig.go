// Package rig runs the real binary against real Chromium, for the end-to-end tests.
package rig

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait for a condition. It is generous, because no test measures speed.
const Patience = 60 * time.Second

var (
	scratch string
	binary  string

	closing   sync.Mutex
	atMainEnd []func() error
)

// Main builds the binary, runs a package's tests and then closes the homes that they shared.
func Main(m *testing.M) {
	code, err := runMain(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		code = 1
	}
	os.Exit(code)
}

func runMain(m *testing.M) (code int, err error) {
	if scratch, err = os.MkdirTemp("", "wh"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if binary, err = Build("webhelm"); err != nil {
		return 0, err
	}
	code = m.Run()
	for _, closer := range atMainEnd {
		err = errors.Join(err, closer())
	}
	return code, errors.Join(err, raceReports())
}

// Build compiles the CLI under a name, with extra arguments for go build, and returns its path.
func Build(name string, arguments ...string) (string, error) {
	return build(Root(), name, arguments...)
}

func build(root, name string, arguments ...string) (string, error) {
	path := filepath.Join(scratch, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	flags := []string{"build", "-o", path}
	cgo := "CGO_ENABLED=0"
	if Race() {
		flags = append(flags, "-race")
		cgo = "CGO_ENABLED=1"
	}
	cmd := exec.Command("go", slices.Concat(flags, arguments, []string{"./cmd/webhelm"})...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), cgo)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
}

// Binary is the CLI that Main built.
func Binary() string { return binary }

// Root is the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Serve serves handler on a free loopback port until the test ends, and returns its origin.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// PythonDocs serves Debian's python3.11-doc: real pages that were not written for these tests.
func PythonDocs(t testing.TB) string {
	t.Helper()
	const dir = "/usr/share/doc/python3.11/html"
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("%v; run: apt-get install python3.11-doc", err)
	}
	return Serve(t, http.FileServer(http.Dir(dir)))
}

// Eventually fails the test unless holds becomes true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Within(t, Patience, what, holds)
}

// Within is Eventually for a condition that would come true by itself after the limit.
func Within(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	if !within(limit, holds) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
