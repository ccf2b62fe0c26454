package home

import (
	"cmp"
	"os"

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
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return os.Rename(file.Name(), path)
}
