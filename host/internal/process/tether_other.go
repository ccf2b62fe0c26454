//go:build !linux

package process

import "os/exec"

// Tether does nothing here: the child has to notice its pipes closing. On Windows, Enclose does this job.
func Tether(*exec.Cmd) {}
