// Package rig runs the real binary against real Chromium, for the end-to-end tests.
package rig

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait for a condition. It is generous, because no test measures speed.
const Patience = 60 * time.Second

// AtOnce is how many parallel tests run at once, unless -parallel says otherwise. A TestMain may change it.
// One more than the cores fills the gaps in which a test waits. Many more would only slow each other down.
var AtOnce = runtime.NumCPU() + 1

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
	if err := flag.Set("test.parallel", strconv.Itoa(AtOnce)); err != nil {
		return 0, err
	}
	if scratch, err = os.MkdirTemp("", "wh"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if binary, err = Build("webhelm"); err != nil {
		return 0, err
	}
	if err := putProgramsOnPath(); err != nil {
		return 0, err
	}
	code = m.Run()
	failures := make([]error, len(atMainEnd))
	var closers sync.WaitGroup
	for i, closer := range atMainEnd {
		closers.Go(func() { failures[i] = closer() })
	}
	closers.Wait()
	return code, errors.Join(append(failures, raceReports())...)
}

func closeAtMainEnd(closer func() error) {
	closing.Lock()
	defer closing.Unlock()
	atMainEnd = append(atMainEnd, closer)
}

// Beside runs a parallel subtest. It starts when the function of t has returned.
func Beside(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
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

// within asks less often as it waits, since asking takes the processor from what is waited for.
func within(limit time.Duration, holds func() bool) bool {
	for began := time.Now(); !holds(); {
		waited := time.Since(began)
		if waited > limit {
			return false
		}
		time.Sleep(min(25*time.Millisecond+waited/3, 500*time.Millisecond))
	}
	return true
}
