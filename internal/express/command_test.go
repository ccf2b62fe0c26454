package express

import (
	"strings"
	"testing"
)

func TestIsPlain(t *testing.T) {
	for line, want := range map[string]bool{
		"webhelm session exec s1":                        true,
		"/opt/browser-workspace/webhelm session exec s1": true,
		"webhelm session call s1 snapshot --find x":      true,
		"browser-workspace session call s1 snapshot":     true,
		"/bin/Browser-Workspace.exe session exec s1":     false,
		"webhelm session exec s1 --timeout 2":            false,
		"webhelm session exec --help":                    false,
		"webhelm session call s1":                        false,
		"webhelm session call s1 --find x snapshot":      false,
		"webhelm session call s1 snapshot --json":        false,
		"webhelm session call s1 click --help":           false,
		"webhelm session exec mail --look":               true,
		"webhelm session exec --look mail":               true,
		"webhelm session call --look mail click e3":      true,
		"webhelm session call mail --look click e3":      true,
		"webhelm session call mail click e3 --look":      true,
		"webhelm session exec --look":                    false,
		"webhelm session exec mail --look --json":        false,
		"webhelm session call mail --look":               false,
		"webhelm session --look exec mail":               false,
		"webhelm session stop s1 s2":                     false,
		"webhelm pipeline exec s1":                       false,
	} {
		if got := IsPlain(strings.Fields(line)); got != want {
			t.Errorf("%s: %t", line, got)
		}
	}
}
