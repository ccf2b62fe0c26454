package installer

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// makeLegacyName makes the browser-workspace command beside the binary, or else
// in ~/.local/bin. It never replaces another program of that name.
func (in Installation) makeLegacyName(user account, recorded string) (path, warning string) {
	name, link := "browser-workspace", os.Symlink
	folders := []string{filepath.Dir(in.Binary)}
	if user.system == "windows" {
		name, link = name+".exe", os.Link // a symbolic link takes a privilege there
	} else if user.home != "" {
		folders = append(folders, filepath.Join(user.home, ".local", "bin"))
	}
	var err error
	for i, folder := range folders {
		path = filepath.Join(folder, name)
		switch {
		case sameFile(path, in.Binary):
		case exists(path) && !in.isLegacyName(path, recorded):
			return "", fmt.Sprintf("%s is another program and was kept; remove it and run install again to give webhelm that name", path)
		default:
			_ = removeLegacyName(path) // if this or the next fails, so does the link
			_ = os.MkdirAll(folder, 0o755)
			err = link(in.Binary, path)
			if err != nil && !sameFile(path, in.Binary) {
				continue
			}
		}
		if i > 0 && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), folder) {
			warning = fmt.Sprintf("add %s to PATH to use the name %s", folder, name)
		}
		return path, warning
	}
	return "", fmt.Sprintf("the name %s was not made: %v", name, err)
}

// removeLegacyName moves the link aside where Windows will not delete it because the binary runs.
func removeLegacyName(path string) error {
	err := os.Remove(path)
	if runtime.GOOS == "windows" && os.IsPermission(err) {
		return os.Rename(path, path+".old")
	}
	return err
}

// isLegacyName reports whether path is a link to this binary, or to one that it has replaced.
func (in Installation) isLegacyName(path, recorded string) bool {
	if runtime.GOOS == "windows" {
		return path == recorded && exists(path) && path != in.Binary
	}
	target, err := os.Readlink(path)
	return err == nil && (target == in.Binary || filepath.Base(target) == "webhelm")
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
