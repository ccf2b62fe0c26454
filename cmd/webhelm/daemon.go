package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/printing"
	"github.com/webhelm/webhelm/internal/version"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show the daemon, the browser, the extension and the workspaces",
		Description: example("webhelm status"),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			return callAndPrint(c, "status", nil)
		},
	}
}

func daemonCommand() *cli.Command {
	return &cli.Command{
		Name:        "daemon",
		Usage:       "control the daemon, which any command starts",
		Description: example("webhelm daemon stop"),
		Subcommands: []*cli.Command{{
			Name:        "stop",
			Usage:       "stop the daemon; sessions keep their tabs and lose their Python variables",
			Description: example("webhelm daemon stop --browser"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "browser", Usage: "close the managed Chrome too, saving its logins", DisableDefaultText: true},
			},
			Action: stopDaemon,
		}, {
			Name:   "serve",
			Hidden: true,
			Action: func(c *cli.Context) error {
				// The client that reads the first line may be gone by then.
				signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
				ctx, stop := interruptible(c.Context)
				defer stop()
				return host.RunDaemon(ctx, os.Stdout)
			},
		}, {
			// A client asks this before it has a daemon make way for this program.
			Name:   "build",
			Hidden: true,
			Action: func(*cli.Context) error { return printJSON(version.Build()) },
		}},
	}
}

func stopDaemon(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	options := clientOptions(c)
	// The browser outlives its daemon, so closing it may take a new one.
	options.NoStart = !c.Bool("browser")
	daemon, err := client.Connect(c.Context, options)
	if err == nil {
		err = daemon.StopDaemon(c.Context, c.Bool("browser"))
	} else if options.NoStart && fault.CodeOf(err) == fault.DaemonUnavailable {
		err = nil
	}
	if err != nil {
		return err
	}
	return printJSON(map[string]bool{"stopped": true, "browser_stopped": c.Bool("browser")})
}

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "check the browser, Python, the socket, the store and the extension",
		Description: example("webhelm doctor"),
		Flags:       []cli.Flag{jsonFlag()},
		Action:      runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	var diagnosis client.Diagnosis
	daemon, err := connect(c)
	if err == nil {
		diagnosis, err = daemon.Doctor(c.Context)
	}
	if failure := fault.From(err); failure != nil {
		name := "socket"
		if failure.Code == fault.StoreCorrupt || failure.Code == fault.StoreNewer || failure.Code == fault.DiskFull {
			name = "store"
		}
		diagnosis.Checks = []client.Check{{Name: name, Detail: failure.Cause, Code: string(failure.Code), Fix: failure.Next}}
	}
	if c.Bool("json") {
		if err := printJSON(diagnosis); err != nil {
			return err
		}
	} else {
		printChecks(diagnosis.Checks)
	}
	if !diagnosis.OK {
		return errReported
	}
	return nil
}

func printChecks(checks []client.Check) {
	for _, check := range checks {
		verdict, detail := "ok", check.Detail
		if !check.OK {
			verdict, detail = "FAIL", check.Code+": "+detail
			if check.Optional {
				verdict = "warn"
			}
		}
		fmt.Printf("%-5s %-10s %s\n", verdict, check.Name, printing.OneLine(detail))
		if check.Fix != "" {
			fmt.Printf("%-5s %-10s %s\n", "", "fix:", printing.OneLine(check.Fix))
		}
	}
}
