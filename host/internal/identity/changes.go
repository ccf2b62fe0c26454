package identity

import (
	"maps"
	"sync"

	"github.com/webhelm/webhelm/host/internal/store"
)

// changeLog gathers the changes to localStorage between two saves, by origin.
type changeLog struct {
	mu      sync.Mutex
	origins map[string]*store.ItemChanges
}

func (l *changeLog) add(origin string, change store.ItemChanges) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.addLocked(origin, change)
}

func (l *changeLog) addLocked(origin string, change store.ItemChanges) {
	if l.origins == nil {
		l.origins = map[string]*store.ItemChanges{}
	}
	if l.origins[origin] == nil || change.Cleared {
		l.origins[origin] = &store.ItemChanges{Cleared: change.Cleared, Values: map[string]string{}}
	}
	maps.Copy(l.origins[origin].Values, change.Values)
}

func (l *changeLog) take() map[string]*store.ItemChanges {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.origins
	l.origins = nil
	return taken
}

// putBack returns changes that could not be saved, under those that came since.
func (l *changeLog) putBack(older map[string]*store.ItemChanges) {
	l.mu.Lock()
	defer l.mu.Unlock()
	newer := l.origins
	l.origins = older
	for origin, change := range newer {
		l.addLocked(origin, *change)
	}
}
