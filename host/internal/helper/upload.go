package helper

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/settings"
)

const maxFolderFiles = 10_000

func upload(ctx context.Context, session Session, a struct {
	onElement
	Path stringList `json:"path" help:"a file, a list of files, or a folder"`
	actionTimeout
}) (act.Change, error) {
	files, err := listFiles(ctx, a.Path)
	if err != nil {
		return act.Change{}, err
	}
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return act.Change{}, err
	}
	files.Paths, err = session.StageFiles(ctx, files.Paths)
	if err != nil {
		return act.Change{}, err
	}
	return act.Upload(ctx, tab, a.Selector, files, a.Timeout.Duration())
}

func listFiles(ctx context.Context, names []string) (files act.Files, err error) {
	if len(names) == 0 {
		return files, fault.New(fault.InvalidArgument, "no file is named").Then("give a path")
	}
	first, err := settings.From(ctx).Path(names[0])
	if err != nil {
		return files, err
	}
	if info, err := os.Stat(first); err == nil && info.IsDir() && len(names) == 1 {
		files.Folder = first
		names, files.Relative, err = listFolder(settings.From(ctx), first)
		if err != nil {
			return files, err
		}
	}
	for _, name := range names {
		path, err := readable(ctx, name)
		if err != nil {
			return files, err
		}
		files.Paths, files.Names = append(files.Paths, path), append(files.Names, filepath.Base(path))
	}
	return files, nil
}

// listFolder follows no link inside the folder.
func listFolder(caller settings.Caller, folder string) (paths, relative []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() { // it may be the state folder
			_, err = caller.Path(filepath.Join(folder, name))
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if len(paths) == maxFolderFiles {
			return fault.New(fault.TooLarge, "%s holds over %d files", folder, maxFolderFiles).Then("upload a smaller folder")
		}
		paths, relative = append(paths, filepath.Join(folder, name)), append(relative, filepath.Base(folder)+"/"+name)
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errors.New("it holds no file")
	}
	if err != nil && fault.CodeOf(err) != fault.TooLarge && fault.CodeOf(err) != fault.NotAllowed {
		err = fileError("read", folder, err)
	}
	return paths, relative, err
}

// readable checks a file up front, since Chrome accepts a missing one and uploads nothing.
func readable(ctx context.Context, name string) (string, error) {
	path, err := settings.From(ctx).Path(name)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a file")
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return "", fileError("read", path, err)
	}
	return path, file.Close()
}
