package browser

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// lockHolder reads Chrome's own lock on a profile, a link to HOST-PID. Windows has none.
func lockHolder(userDataDir string) (host string, pid int) {
	holder, _ := os.Readlink(filepath.Join(userDataDir, "SingletonLock"))
	if dash := strings.LastIndexByte(holder, '-'); dash >= 0 {
		pid, _ = strconv.Atoi(holder[dash+1:])
		return holder[:dash], pid
	}
	return "", 0
}

// claimProfile refuses a profile that is in use, and clears a lock that is not.
// Left to itself, Chrome would kill whichever browser has inherited the lock's pid.
func claimProfile(system, userDataDir string) error {
	host, pid := lockHolder(userDataDir)
	if host == "" {
		return nil
	}
	lock := filepath.Join(userDataDir, "SingletonLock")
	socket, _ := os.Readlink(filepath.Join(userDataDir, "SingletonSocket"))
	if conn, err := net.Dial("unix", socket); err == nil {
		conn.Close()
		return fault.New(fault.ProfileLocked, "a browser that webhelm did not start (pid %d) is using %s", pid, userDataDir).
			Then("quit that browser and try again")
	}
	// A Mac's hostname changes with its network, so Chrome there always takes the lock.
	if here, _ := os.Hostname(); host != here && system != "darwin" {
		return fault.New(fault.ProfileLocked, "%s is locked by a browser on the machine %s", userDataDir, host).
			Then("quit it there or, if it no longer runs, delete %s", lock)
	}
	_ = os.Remove(lock) // if it stays, the launch says so
	return nil
}

// turnOffLeakChecks keeps Chrome from asking Google about each password that is sent. It has no flag, and a person's own choice stands.
func turnOffLeakChecks(userDataDir string) error {
	const name = "password_manager_leak_detection"
	path := filepath.Join(userDataDir, "Default", "Preferences")
	preferences, profile := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	if content, err := os.ReadFile(path); err == nil && json.Unmarshal(content, &preferences) != nil || preferences == nil {
		return nil // Chrome sets a damaged file aside
	}
	if section, ok := preferences["profile"]; ok && json.Unmarshal(section, &profile) != nil || profile == nil || profile[name] != nil {
		return nil
	}
	profile[name] = json.RawMessage("false")
	preferences["profile"] = plainjson.Must(profile)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return home.ReplaceFile(path, plainjson.Must(preferences))
}

// forgetTabs keeps --restore-last-session from opening the last run's tabs again, unless the person has chosen that in a profile's settings.
func forgetTabs(userDataDir string) error {
	records, err := fs.Glob(os.DirFS(userDataDir), "*/Sessions*/*")
	for _, record := range records {
		profile, _, _ := strings.Cut(record, "/")
		if !reopensTabs(filepath.Join(userDataDir, profile)) {
			err = errors.Join(err, os.Remove(filepath.Join(userDataDir, record)))
		}
	}
	return err
}

func reopensTabs(profile string) bool {
	const continueWhereLeftOff = 1
	var preferences struct {
		Session struct {
			OnStartup int `json:"restore_on_startup"`
		}
	}
	for _, name := range []string{"Preferences", "Secure Preferences"} {
		content, _ := os.ReadFile(filepath.Join(profile, name))
		_ = json.Unmarshal(content, &preferences) // what cannot be read holds no choice
	}
	return preferences.Session.OnStartup == continueWhereLeftOff
}
