package installer

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

const temporarySuffix = ".webhelm-tmp"

func isTemporary(name string) bool { return strings.HasSuffix(name, temporarySuffix) }

// readTree returns the files under dir, by their slash-separated names inside it.
func readTree(files fs.FS, dir string) (map[string][]byte, error) {
	tree := map[string][]byte{}
	err := fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[strings.TrimPrefix(name, dir+"/")], err = fs.ReadFile(files, name)
		}
		return err
	})
	return tree, err
}

func writeTree(dir string, tree map[string][]byte) error {
	for name, content := range tree {
		if err := writeIfChanged(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// writeIfChanged replaces a file in one step, so that a browser never reads half of it.
func writeIfChanged(path string, content []byte, mode fs.FileMode) error {
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, content) {
		_ = os.Chmod(path, mode) // a backup tool may have dropped a launcher's execute bit
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cannot("write", path, err)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".*"+temporarySuffix)
	if err != nil {
		return cannot("write", path, err)
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	err = errors.Join(err, draft.Chmod(mode), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return cannot("write", path, err)
	}
	return nil
}

func cannot(verb, path string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	return fault.New(fault.FileError, "cannot %s %s: %v", verb, path, err).
		Then("check that %s is a folder that you can write, with free space", filepath.Dir(path))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
