package promises

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// A surface is a set of facts that programs may rely on. Each is a line: "SUBJECT", or "SUBJECT: DETAIL".
type surface map[string]bool

// requires marks a fact about what a program must supply. Those may go, but a recorded subject may gain none.
const requires = ": requires "

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

func (s surface) lines() []string { return slices.Sorted(maps.Keys(s)) }

func parseSurface(text string) surface {
	s := surface{}
	for line := range strings.Lines(text) {
		s[strings.TrimSpace(line)] = true
	}
	return s
}

func surfaceOf(t *testing.T, version rig.Version) surface {
	s := surface{}
	h := version.NewHome(t, rig.Headless)
	s.addSource(t, version.Root)
	s.addCommand(h)
	s.addHiddenCommands(h)
	s.addTools(t, h)
	s.addNodes(h)
	s.addHelpers(t, h)
	s.addResults(t, h)
	return s
}

// breaks lists what would stop a program written against released from working with current.
func breaks(released, current surface) (found []string) {
	for _, fact := range released.lines() {
		if !current[fact] && !current[widened(fact)] && !strings.Contains(fact, requires) {
			found = append(found, "gone or changed: "+fact)
		}
	}
	for _, fact := range current.lines() {
		subject, _, required := strings.Cut(fact, requires)
		if required && released[subject] && !released[fact] {
			found = append(found, "newly required: "+fact)
		}
	}
	return found
}

// widened is the fact about a node's input with the type that takes every value.
func widened(fact string) string {
	return regexp.MustCompile(`^(node \S+: input \w+) \w+$`).ReplaceAllString(fact, "$1 any")
}

func TestTheSurfaceOnlyGrows(t *testing.T) {
	current := surfaceOf(t, rig.Current())
	forEachRelease(t, func(t *testing.T, commit string) {
		for _, broken := range breaks(parseSurface(string(recorded(t, commit, "surface.txt"))), current) {
			t.Error(broken)
		}
	})
}

// Without this, deleting a line of the record would hide a break.
func TestTheRecordIsWhatWasReleased(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		record := parseSurface(string(recorded(t, commit, "surface.txt")))
		for _, fact := range surfaceOf(t, rig.Release(t, commit)).lines() {
			if !record[fact] {
				t.Errorf("the record lacks %q; run `make record-release COMMIT=%s`", fact, commit)
			}
		}
	})
}

func TestWhatCountsAsABreak(t *testing.T) {
	const released = "helper a\nhelper a: 1 x\nhelper a: requires x\nhelper a: 2 y\nhelper a: y = 5\nnode n: input i string\n"
	for _, tc := range []struct {
		name, from, to string
		breaks         int
	}{
		{"a new helper", "helper a\n", "helper a\nhelper b\nhelper b: requires z\n", 0},
		{"a new optional parameter", "y = 5", "y = 5\nhelper a: 3 z\nhelper a: z = 1", 0},
		{"a parameter gains a default", "requires x", "x = 1", 0},
		{"a new required parameter", "y = 5", "y = 5\nhelper a: 3 z\nhelper a: requires z", 1},
		{"an input takes more", "i string", "i any", 0},
		{"an input takes something else", "i string", "i number", 1},
		{"a parameter moves", "2 y", "3 y", 1},
		{"a default changes", "y = 5", "y = 6", 1},
	} {
		found := breaks(parseSurface(released), parseSurface(strings.Replace(released, tc.from, tc.to, 1)))
		if len(found) != tc.breaks {
			t.Errorf("%s: got %q, want %d breaks", tc.name, found, tc.breaks)
		}
	}
}
