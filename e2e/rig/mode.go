package rig

import (
	"slices"
	"strings"
	"testing"
)

// Mode is a kind of browser to test in.
type Mode struct {
	Name string
	// Display gives the home an X server of its own.
	Display bool
	// Prepare, when set, finishes a new home.
	Prepare func(h *Home)
}

// The managed Chrome without a window, and with one. Sessions' tabs are always in the background.
var (
	Headless = Mode{Name: "headless"}
	Headed   = Mode{Name: "headed", Display: true}
)

// Modes are all those in which browser behaviour is tested.
var Modes = []Mode{Headless, Headed, Personal}

// Exhaustive reports whether the tests were built with the tag `release`, as by `make test-release`.
func Exhaustive() bool { return slices.Contains(strings.Split(buildSetting("-tags"), ","), "release") }

// ForRelease returns more in an Exhaustive run, and otherwise nothing. It is for costly inputs that are like a test's other ones.
func ForRelease[T any](more ...T) []T {
	if Exhaustive() {
		return more
	}
	return nil
}

// HeadlessAnd returns the modes that a test runs in: headless, and those in which its subject differs.
// An Exhaustive run gets all of them.
func HeadlessAnd(differing ...Mode) []Mode {
	if Exhaustive() {
		return Modes
	}
	return slices.DeleteFunc(slices.Clone(Modes), func(mode Mode) bool {
		return !mode.Is(Headless) && !slices.ContainsFunc(differing, mode.Is)
	})
}

// Is reports whether two modes are the same kind of browser.
func (m Mode) Is(other Mode) bool { return m.Name == other.Name }

// InModes runs test on the shared home of each mode, side by side.
func InModes(t *testing.T, modes []Mode, test func(t *testing.T, h *Home)) {
	for _, mode := range modes {
		Beside(t, mode.Name, func(t *testing.T) { test(t, Shared(t, mode)) })
	}
}
