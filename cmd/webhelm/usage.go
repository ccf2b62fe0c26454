package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/workspace"
)

// usageError is wrong usage, which exits with status 2.
type usageError string

func (e usageError) Error() string { return string(e) }

func misuse(c *cli.Context, format string, args ...any) error {
	return usageError(fmt.Sprintf(format, args...) + "; see `" + c.Command.HelpName + " --help`")
}

func onUsageError(c *cli.Context, err error, _ bool) error { return misuse(c, "%v", err) }

func needsSubcommand(c *cli.Context) error {
	if c.Args().Present() {
		return misuse(c, "there is no command %q", c.Args().First())
	}
	_ = cli.ShowSubcommandHelp(c)
	return misuse(c, "name a command")
}

// prepare makes wrong usage end the same way in every command.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError = onUsageError
		if len(command.Subcommands) == 0 {
			command.HideHelpCommand = true // or an argument "help" would be taken for one
		} else if command.Action == nil {
			command.Action = needsSubcommand
		}
		prepare(command.Subcommands)
	}
}

// example formats a command's Description.
func example(lines ...string) string {
	return "Example:\n  " + strings.Join(lines, "\n  ")
}

// wantArgs refuses fewer than least or more than most positional arguments.
func wantArgs(c *cli.Context, least, most int) error {
	switch {
	case c.NArg() < least:
		return misuse(c, "expected %s", c.Command.ArgsUsage)
	case c.NArg() > most:
		return misuse(c, "unexpected argument %q", c.Args().Get(most))
	}
	return nil
}

// flagsFirst moves a command's flags before its positional arguments, where
// urfave/cli stops reading them.
func flagsFirst(commands []*cli.Command, args []string) []string {
	var leaf *cli.Command
	at := 1
	for ; at < len(args); at++ {
		index := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[at]) })
		if index < 0 {
			break
		}
		leaf, commands = commands[index], commands[index].Subcommands
	}
	if leaf == nil || len(commands) > 0 || leaf.SkipFlagParsing || args[len(args)-1] == completionFlag {
		return args
	}
	ordered, positional := slices.Clone(args[:at]), []string{"--"}
	for ; at < len(args); at++ {
		switch arg := args[at]; {
		case arg == "--":
			return slices.Concat(ordered, positional, args[at+1:])
		case len(arg) < 2 || arg[0] != '-':
			positional = append(positional, arg)
		case !takesValue(leaf, arg):
			ordered = append(ordered, arg)
		case at+1 == len(args):
			return append(ordered, arg) // so that the missing value is reported
		default:
			ordered = append(ordered, arg, args[at+1])
			at++
		}
	}
	if len(positional) == 1 || slices.Contains(ordered, "--help") || slices.Contains(ordered, "-h") {
		return ordered
	}
	return append(ordered, positional...)
}

func takesValue(command *cli.Command, arg string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-"))
	})
}

// seconds reads a duration flag: 90s, 2m or bare seconds. An absent one is 0.
func seconds(c *cli.Context, name string) (float64, error) {
	text := c.String(name)
	if text == "" {
		return 0, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		var duration time.Duration
		duration, err = time.ParseDuration(text)
		value = duration.Seconds()
	}
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, misuse(c, "--%s %s is not a duration such as 90s, 2m or 30", name, text)
	}
	return value, nil
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print the result as JSON", DisableDefaultText: true}
}

func lookFlag() cli.Flag {
	return &cli.BoolFlag{Name: "look", Usage: "end with a look: what the page shows, or what changed since the last look", DisableDefaultText: true}
}

// allowFlag is read by connect, and so limits every session that the command starts.
func allowFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  "allow",
		Usage: "load documents only from `HOST` (example.com, *.example.com, localhost:3000); repeatable",
	}
}

// workspaceFlag is read by connect, like allowFlag. Only products make workspaces, so help leaves it out.
func workspaceFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "workspace", Hidden: true,
		Action: func(c *cli.Context, name string) error {
			if strings.TrimSpace(name) == "" { // most likely an unset shell variable
				return misuse(c, "--workspace is empty")
			}
			return nil
		},
	}
}

// writesFlag is read by connect, like allowFlag.
func writesFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "writes",
		Usage: "`MODE` for requests that would change something: allow, ask (the person first) or deny",
		Action: func(c *cli.Context, mode string) error {
			if _, err := workspace.ParseWrites(mode); err != nil || mode == "" { // "" is most likely an unset shell variable
				return misuse(c, "--writes is %.40q, and must be allow, ask or deny", mode)
			}
			return nil
		},
	}
}

// splitLeadingFlags takes the first two positional words of `session call`,
// passing over any --NAME VALUE before them.
func splitLeadingFlags(words []string) (names, rest []string) {
	rest = []string{}
	for at := 0; at < len(words); at++ {
		word := words[at]
		switch {
		case len(names) == 2:
			return names, append(rest, words[at:]...)
		case !strings.HasPrefix(word, "--"):
			names = append(names, word)
		case strings.Contains(word, "=") || at+1 == len(words):
			rest = append(rest, word)
		default:
			rest = append(rest, word, words[at+1])
			at++
		}
	}
	return names, rest
}
