// Package home knows where webhelm keeps its state, and how to reach the
// daemon that serves it.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/webhelm/webhelm/host/fault"
)

// Names inside the state folder.
const (
	Database     = "webhelm.db"
	Secrets      = "secrets.json"
	Log          = "daemon.log"
	DaemonLock   = "daemon.lock"
	StartLock    = "start.lock"
	StopMarker   = "daemon.stopped"
	BinaryRecord = "daemon.binary"
	PIDRecord    = "daemon.pid"
	Install      = "install"
	Profile      = "chrome-profile"
	Identities   = "identities"
	Downloads    = "downloads"
	Screenshots  = "screenshots"
	Pictures     = "pictures"
	Routines     = "routines"
	Transfers    = "transfers"
)

// Locate returns where the state folder belongs: dir, or else WEBHELM_HOME, or else the per-user default.
func Locate(dir string) (string, error) {
	if dir == "" {
		dir = os.Getenv("WEBHELM_HOME")
	}
	if dir == "" {
		base, err := stateFolder()
		if err != nil {
			return "", Unwritable("the default state folder", err)
		}
		dir = filepath.Join(base, "webhelm")
	}
	located, err := filepath.Abs(dir)
	if err != nil {
		return "", Unwritable(dir, err)
	}
	return located, nil
}

// Resolve is Locate, and makes the folder if it is missing.
func Resolve(dir string) (string, error) {
	dir, err := Locate(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", Unwritable(dir, err)
	}
	// Two spellings of one folder must find the same socket.
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", Unwritable(dir, err)
	}
	return resolved, nil
}

func stateFolder() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir()
	case "darwin":
		return os.UserConfigDir()
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, ".local", "state"), err
}

// Unwritable explains why nothing could be stored in dir.
func Unwritable(dir string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	if errors.Is(err, errDiskFull) {
		return fault.New(fault.DiskFull, "the disk that holds %s is full", dir).Then("free some space and try again")
	}
	return fault.New(fault.HomeUnwritable, "cannot write to %s: %v", dir, err).
		Then("set WEBHELM_HOME to a folder that you can write")
}

// ProfileOf returns the user data folder of an identity's Chrome, or with "" of the managed Chrome.
func ProfileOf(dir, identity string) string {
	if identity == "" {
		return filepath.Join(dir, Profile)
	}
	// Names may differ only in case, which some disks ignore, or be special to the system.
	return filepath.Join(dir, Identities, digest(identity))
}

// IsForeign reports whether Dial refused an address that another user holds. No daemon can start there.
func IsForeign(err error) bool { return fault.CodeOf(err) == fault.NotAllowed }

func digest(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:10])
}
