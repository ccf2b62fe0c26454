// Command webhelm lets many agents work at once in one logged-in Chrome. It is
// the CLI, the daemon and the extension's native-messaging host.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/cmd/webhelm/internal/early"
	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/internal/express"
	"github.com/webhelm/webhelm/internal/printing"
)

func main() {
	if early.Pending != nil {
		finishEarlyCall(early.Pending)
	}
	os.Exit(run(os.Args))
}

// finishEarlyCall returns only if the daemon declined the command.
func finishEarlyCall(call early.Call) {
	ctx, stop := interruptible(context.Background())
	defer stop()
	context.AfterFunc(ctx, call.Interrupt)
	defer host.WatchDaemon(func(stall error) { os.Exit(exitCode(stall)) })()
	if status, ok, lost := call.Finish(); ok {
		os.Exit(status)
	} else if lost {
		os.Exit(exitCode(printing.LostDaemon()))
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		statusCommand(),
		sessionCommand(),
		routineCommand(),
		secretCommand(),
		identityCommand(),
		dashboardCommand(),
		platformCommand(),
		harnessCommand(),
		mcpCommand(),
		pipelineCommand(),
		agentCommand(),
		doctorCommand(),
		installCommand(),
		uninstallCommand(),
		daemonCommand(),
		completionCommand(),
	}
}

func run(args []string) int {
	if len(args) > 1 && strings.HasPrefix(args[1], "chrome-extension://") { // how Chrome starts a native host
		return exitCode(host.RunNativeHost(context.Background(), args[1], os.Stdin, os.Stdout))
	}
	app := &cli.App{
		Name:                 programName(),
		Usage:                "many agents at once in one logged-in Chrome",
		Description:          example("webhelm session start --url https://example.com"),
		Version:              host.Version(),
		Commands:             commands(),
		EnableBashCompletion: true,
		// A host pattern or a JSON argument may hold a comma.
		DisableSliceFlagSeparator: true,
		Action:                    needsSubcommand,
		OnUsageError:              onUsageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	prepare(app.Commands)
	return exitCode(app.RunContext(context.Background(), flagsFirst(app.Commands, args)))
}

// programName is "webhelm", or the legacy name when run under it.
func programName() string {
	if express.IsLegacyName(os.Args[0]) {
		return legacyName
	}
	return "webhelm"
}

const legacyName = express.LegacyName

// errReported ends the program with status 1 after a command has printed its own failure.
var errReported = errors.New("reported")

func exitCode(err error) int {
	var misuse usageError
	var fromCLI cli.ExitCoder
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case errors.As(err, &misuse), errors.As(err, &fromCLI):
		fmt.Fprintln(os.Stderr, "webhelm: usage:", printing.OneLine(err.Error()))
		return 2
	}
	fmt.Fprint(os.Stderr, printing.Failure(err))
	return 1
}
