package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/internal/printing"
)

func TestEveryCommandHasAnExampleAndItsFlags(t *testing.T) {
	var check func(commands []*cli.Command)
	check = func(commands []*cli.Command) {
		for _, command := range commands {
			if !command.Hidden && (command.Usage == "" || !strings.Contains(command.Description, "Example:")) {
				t.Errorf("%s lacks a usage line or an example", command.Name)
			}
			var names []string
			for _, flag := range command.Flags {
				names = append(names, flag.Names()...)
			}
			if slices.Contains(names, "allow") && !slices.Contains(names, "workspace") {
				t.Errorf("%s starts sessions, and takes no --workspace", command.Name)
			}
			check(command.Subcommands)
		}
	}
	check(commands())
}

func TestFlagsGoAnywhere(t *testing.T) {
	for given, want := range map[string]string{
		"w session exec ID --json --timeout 5": "w session exec --json --timeout 5 -- ID",
		"w session exec --code-file=f -- -ID":  "w session exec --code-file=f -- -ID",
		"w session exec ID --help":             "w session exec --help",
		"w session call ID scroll 1 -2":        "w session call ID scroll 1 -2",
	} {
		if got := strings.Join(flagsFirst(commands(), strings.Fields(given)), " "); got != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestPageTextCannotCommandATerminal(t *testing.T) {
	if got := printing.Printable("a\x1b[2J\u009b\r\n\tb\r"); got != "a\\u001b[2J\\u009b\n\tb\\u000d" {
		t.Errorf("got %q", got)
	}
}
