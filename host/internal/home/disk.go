package home

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/webhelm/webhelm/host/fault"
)

// minFreeBytes is the room that Chrome needs to save a login.
const minFreeBytes = 2 << 20

// CheckRoom fails with disk_full if the disk that holds a profile has no room for its logins. Chrome itself tells nobody.
func CheckRoom(profile string) error {
	if free, known := freeBytes(profile); known && free < minFreeBytes {
		return fault.New(fault.DiskFull, "the disk that holds %s is full, so Chrome cannot save new logins", profile).
			Then("free some space while the browser runs, and they will be saved")
	}
	return nil
}

// ReplaceFile writes a private file whole or not at all.
func ReplaceFile(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".saving-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
