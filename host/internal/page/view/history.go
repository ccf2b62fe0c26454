package view

import (
	"sync"
	"time"
)

// History is what a tab's earlier looks and snapshots showed. Lock it to use it.
type History struct {
	sync.Mutex
	URL      string
	LookedAt time.Time
	// Messages are the latest that looks have told of.
	Messages []string

	document int
	shown    Shown
}

// Shown is the part of a History that belongs to one document.
type Shown struct {
	Title string
	// Page is the last look at the page itself, and Layer that at what blocked it, if anything did.
	Page, Layer *Page
	// Snapshots has the last lines of each extent.
	Snapshots map[Extent]Outline
}

// Extent is what a snapshot covers.
type Extent struct {
	WithText      bool
	Within, Frame string
}

// Of returns what was shown of a document, and forgets any other.
func (h *History) Of(document int) *Shown {
	if h.document != document {
		h.document, h.shown = document, Shown{Snapshots: map[Extent]Outline{}}
	}
	return &h.shown
}
