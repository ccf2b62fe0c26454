package activity

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Bounds on the pictures of steps. The oldest go first.
const (
	MaxPicturesPerSession     = 500
	MaxPictureBytesPerSession = 40 << 20
	MaxPictureBytes           = 500 << 20
	PictureAge                = 7 * 24 * time.Hour
)

// A step has a file with one of these endings: its picture, or why it has none.
const (
	pictureSuffix = ".jpg"
	whyNotSuffix  = ".txt"
)

// Album keeps the pictures of recorded sessions, in a private folder each. It is safe for concurrent use.
type Album struct {
	Dir string

	mu sync.Mutex
	// sincePrune counts the bytes added since all folders were pruned.
	sincePrune int
}

// Picture is a step's JPEG, or else why it has none.
type Picture struct {
	JPEG   []byte
	WhyNot string
}

// Add keeps a picture under its step's Began. A failure is only logged, since the step itself has happened.
func (a *Album) Add(sessionID string, step int64, picture Picture) {
	a.mu.Lock()
	defer a.mu.Unlock()
	dir, suffix, content := filepath.Join(a.Dir, sessionID), pictureSuffix, picture.JPEG
	if content == nil {
		suffix, content = whyNotSuffix, []byte(picture.WhyNot)
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, strconv.FormatInt(step, 10)+suffix), content, 0o600)
	}
	if err != nil {
		slog.Warn("cannot store a step's picture", "session", sessionID, "error", err)
	}
	trim(filesIn(dir), MaxPicturesPerSession, MaxPictureBytesPerSession, time.Now())
	if a.sincePrune += len(content); a.sincePrune > MaxPictureBytes/50 {
		a.pruneLocked(time.Now())
	}
}

// Pictures returns a session's, by their steps' Began.
func (a *Album) Pictures(sessionID string) map[int64]Picture {
	a.mu.Lock()
	defer a.mu.Unlock()
	pictures := map[int64]Picture{}
	for _, file := range filesIn(filepath.Join(a.Dir, sessionID)) {
		content, err := os.ReadFile(file.path)
		switch {
		case err != nil:
			pictures[file.step] = Picture{WhyNot: "its file could not be read"}
		case strings.HasSuffix(file.path, pictureSuffix):
			pictures[file.step] = Picture{JPEG: content}
		default:
			pictures[file.step] = Picture{WhyNot: string(content)}
		}
	}
	return pictures
}

// Prune drops the pictures that lie past the bounds.
func (a *Album) Prune(now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pruneLocked(now)
}

func (a *Album) pruneLocked(now time.Time) {
	a.sincePrune = 0
	folders, _ := os.ReadDir(a.Dir) // then nothing was ever recorded
	var all []pictureFile
	for _, folder := range folders {
		all = append(all, filesIn(filepath.Join(a.Dir, folder.Name()))...)
	}
	trim(all, len(all), MaxPictureBytes, now)
	for _, folder := range folders {
		if folder.IsDir() {
			_ = os.Remove(filepath.Join(a.Dir, folder.Name())) // it fails unless the folder is empty
		}
	}
}

type pictureFile struct {
	path       string
	step, size int64
}

func filesIn(dir string) (files []pictureFile) {
	entries, _ := os.ReadDir(dir) // a session without pictures has no folder
	for _, entry := range entries {
		step, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSuffix(entry.Name(), pictureSuffix), whyNotSuffix), 10, 64)
		if info, gone := entry.Info(); err == nil && gone == nil {
			files = append(files, pictureFile{filepath.Join(dir, entry.Name()), step, info.Size()})
		}
	}
	return files
}

// trim keeps the newest files that fit a count and a size, and are young enough.
func trim(files []pictureFile, count int, size int64, now time.Time) {
	slices.SortFunc(files, func(a, b pictureFile) int { return cmp.Compare(b.step, a.step) })
	for i, file := range files {
		if size -= file.size; i >= count || size < 0 || now.Sub(time.UnixMicro(file.step)) > PictureAge {
			_ = os.Remove(file.path) // the next pruning tries again
		}
	}
}
