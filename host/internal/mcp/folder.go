package mcp

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
)

const (
	maxFolderBytes = 1 << 30
	maxFolderFiles = 10_000
)

// makeTransfers makes the folder that holds those of one server's clients, and deletes what killed servers left.
func makeTransfers(state string) (dir string, remove func(), err error) {
	parent := filepath.Join(state, home.Transfers)
	removeLocked := func(dir string, lock *flock.Flock) {
		_ = os.RemoveAll(dir) // the next server tries again
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}
	entries, _ := os.ReadDir(parent) // there is none at first
	for _, entry := range entries {
		left := filepath.Join(parent, entry.Name())
		if lock := flock.New(left + ".lock"); entry.IsDir() {
			if free, _ := lock.TryLock(); free {
				removeLocked(left, lock)
			}
		}
	}
	err = os.MkdirAll(parent, 0o700)
	dir = filepath.Join(parent, rand.Text()[:8])
	lock := flock.New(dir + ".lock")
	if err == nil {
		err = lock.Lock()
	}
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", nil, home.Unwritable(state, err)
	}
	return dir, func() { removeLocked(dir, lock) }, nil
}

// folder stands in for the disk of a client on another machine. It has all the files that the client can name.
type folder struct {
	dir string
	// url is where the client reaches the folder, up to a file's name.
	url string

	mu sync.Mutex
	// arriving counts the bytes of files that are being written.
	arriving int64
}

// name returns a path as the client gives it, which is relative, or an error if it leads outside.
func (f *folder) name(given string) (string, error) {
	name := filepath.FromSlash(given)
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(f.dir, name) // "" on another drive
	}
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return "", fault.New(fault.NotAllowed, "%.200q is no file of this client's", given).Then("give a plain name such as report.pdf")
	}
	return path.Clean(filepath.ToSlash(name)), nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) open(given string) (*os.File, fs.FileInfo, error) {
	name, err := f.name(given)
	if err != nil {
		return nil, nil, err
	}
	info, err := os.Lstat(f.path(name))
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, fault.New(fault.NotFound, "this client has no file %.200q", name).Then("use a name that a result gave")
	}
	file, err := os.OpenInRoot(f.dir, name)
	return file, info, err
}

// reserve counts a file of that size against the folder's limits until release is called.
func (f *folder) reserve(size int64) (release func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	used, files := f.arriving, 0
	_ = filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, err error) error { // a file may go meanwhile
		if err != nil {
			return nil //nolint:nilerr // as above
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			used, files = used+info.Size(), files+1
		}
		return nil
	})
	if size > maxFolderBytes-used || files >= maxFolderFiles {
		return nil, fault.New(fault.TooLarge, "a client's files may come to 1 GiB and %d files, and this one of %d bytes does not fit", maxFolderFiles, size).
			Then("send DELETE to the address of a file that you no longer need")
	}
	f.arriving += size
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.arriving -= size
	}, nil
}

// put stores a file whole, or not at all.
func (f *folder) put(given string, content io.Reader, size int64) (name string, err error) {
	if name, err = f.name(given); err != nil {
		return "", err
	}
	release, err := f.reserve(size)
	if err != nil {
		return "", err
	}
	defer release()
	partial, err := os.CreateTemp(filepath.Dir(f.dir), "partial")
	if err == nil {
		defer os.Remove(partial.Name())
		_, err = io.CopyN(partial, content, size)
		err = errors.Join(err, partial.Close())
	}
	if err == nil {
		err = f.moveIn(partial.Name(), name)
	}
	if err != nil {
		return "", fault.New(fault.FileError, "cannot store %.200q: %v", name, err).Then("send it again, under a plain name such as report.pdf")
	}
	return name, nil
}

func (f *folder) moveIn(from, name string) error {
	root, err := os.OpenRoot(f.dir) // fails once the client has gone
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return os.Rename(from, f.path(name))
}

// serve answers GET, PUT and DELETE for the file that the request's path names.
func (f *folder) serve(w http.ResponseWriter, r *http.Request, name string) error {
	if r.Method == http.MethodPut {
		if r.ContentLength < 0 {
			return fault.New(fault.InvalidArgument, "the file has no Content-Length").Then("send a file, not a stream")
		}
		_, err := f.put(name, r.Body, r.ContentLength)
		if err == nil {
			w.WriteHeader(http.StatusCreated)
		}
		return err
	}
	file, info, err := f.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		// A site chose these bytes, so no browser may show them under this origin.
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeContent(w, r, "", info.ModTime(), file)
		return nil
	case http.MethodDelete:
		file.Close() // Windows removes no open file
		return os.Remove(file.Name())
	}
	return fault.New(fault.InvalidArgument, "a file takes no %.20s", r.Method).Then("use GET, PUT or DELETE")
}
