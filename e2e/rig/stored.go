package rig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Stored returns the files that webhelm keeps in the state folder, by path, for a test to search.
// Chrome's own profiles are left out. It fails without the database, in which case a search would prove nothing.
func (h *Home) Stored() map[string]string {
	h.T.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "chrome-profile" || entry.Name() == "identities") {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			files[path] = string(content)
		}
		if errors.Is(err, fs.ErrNotExist) { // the daemon is at work meanwhile
			return nil
		}
		return err
	})
	if err != nil || files[filepath.Join(h.Dir, "webhelm.db")] == "" {
		h.T.Fatalf("cannot read the database and the other files in %s: %v", h.Dir, err)
	}
	return files
}
