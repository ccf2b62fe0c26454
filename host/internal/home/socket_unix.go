//go:build !windows

package home

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const errDiskFull = syscall.ENOSPC

// The kernel allows a socket path 104 bytes on macOS and 108 on Linux.
const maxSocketPath = 100

// Socket returns the address of dir's daemon.
func Socket(dir string) string {
	if path := filepath.Join(dir, "daemon.sock"); len(path) <= maxSocketPath {
		return path
	}
	// Not TMPDIR, which differs between callers.
	return filepath.Join("/tmp", "webhelm-"+strconv.Itoa(os.Getuid()), digest(dir)+".sock")
}

// Dial connects to dir's daemon.
func Dial(dir string) (net.Conn, error) {
	path := Socket(dir)
	if folder := filepath.Dir(path); folder != dir {
		if err := checkPrivate(folder); err != nil {
			return nil, err
		}
	}
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
}

// Listen opens dir's socket, in place of a stale one. The caller holds the daemon lock.
func Listen(dir string) (net.Listener, error) {
	path := Socket(dir)
	if folder := filepath.Dir(path); folder != dir {
		_ = os.Mkdir(folder, 0o700) // the check below covers a failure
		if err := checkPrivate(folder); err != nil {
			return nil, Unwritable(folder, err)
		}
	}
	_ = os.Remove(path)
	listener, err := net.Listen("unix", path)
	if err == nil {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return nil, Unwritable(filepath.Dir(path), err)
	}
	return listener, nil
}

// checkPrivate keeps another user from standing in for the daemon under /tmp.
func checkPrivate(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(owner.Uid) != os.Getuid() || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return errors.New("it is not a private folder of this user's")
	}
	return nil
}
