// Package identity keeps the folders of named identities. Each is the profile of a Chrome of its own,
// and holds all that is known of the identity, so that logins outlast a lost database.
package identity

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const recordFile = "webhelm-identity.json"

// Identity is the record in an identity's folder.
type Identity struct {
	Name       string    `json:"name"`
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at"`
}

// Folders are the identities of one state folder. It is safe for concurrent use.
type Folders struct {
	Home string

	mu sync.Mutex
}

// List returns them all, by name.
func (f *Folders) List() (all []Identity) {
	entries, _ := os.ReadDir(filepath.Join(f.Home, home.Identities)) // missing until the first is made
	for _, entry := range entries {
		if found, ok := readRecord(filepath.Join(f.Home, home.Identities, entry.Name())); ok {
			all = append(all, found)
		}
	}
	slices.SortFunc(all, func(a, b Identity) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Exists reports whether anything of an identity is stored.
func (f *Folders) Exists(name string) bool {
	_, err := os.Stat(home.ProfileOf(f.Home, name))
	return err == nil
}

// Use creates an identity, or notes that it is in use.
func (f *Folders) Use(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	record, exists := readRecord(home.ProfileOf(f.Home, name))
	if !exists {
		record = Identity{Name: name, CreatedAt: now}
	}
	record.LastUsedAt = now
	if err := f.write(name, recordFile, record); err != nil && !exists {
		return err
	}
	return nil
}

// Delete removes an identity whose Chrome has exited.
func (f *Folders) Delete(name string) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir := home.ProfileOf(f.Home, name)
	// Chrome's other processes end a moment after it, and may write until then.
	for range 50 {
		if err = os.RemoveAll(dir); err == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return home.Unwritable(dir, err)
}

func readRecord(dir string) (record Identity, ok bool) {
	content, err := os.ReadFile(filepath.Join(dir, recordFile))
	ok = err == nil && json.Unmarshal(content, &record) == nil
	return record, ok
}

func (f *Folders) write(name, file string, value any) error {
	dir := home.ProfileOf(f.Home, name)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = home.ReplaceFile(filepath.Join(dir, file), plainjson.Must(value))
	}
	if err != nil {
		return home.Unwritable(dir, err)
	}
	return nil
}
