//go:build !windows

package home

import (
	"os"
	"syscall"
)

func freeBytes(dir string) (free uint64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return 0, false
	}
	if os.Geteuid() == 0 {
		disk.Bavail = disk.Bfree
	}
	return disk.Bavail * uint64(disk.Bsize), disk.Blocks > 0
}
