//go:build !windows

package secret

import (
	"context"
	"os/exec"

	"github.com/webhelm/webhelm/host/internal/process"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	process.Detach(cmd)
	return cmd
}
