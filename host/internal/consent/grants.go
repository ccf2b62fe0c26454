package consent

import (
	"context"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
)

// MaxGrants bounds the grants in force.
const MaxGrants = 1000

// Kind is what a grant lets pass.
type Kind string

const (
	// OnlyReads passes requests of one shape, for every session and for good.
	OnlyReads Kind = "reads"
	// WholeSite passes all of one session's writes to a site, until the session or the daemon stops.
	WholeSite Kind = "site"
)

// Grant lets some writes pass unasked.
type Grant struct {
	// ID is the shape's key in a grant of OnlyReads.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Site string `json:"site"`
	// What names the requests in a grant of OnlyReads.
	What string `json:"what,omitempty"`
	// Session, and the name of its Agent, are set in a grant of WholeSite.
	Session string    `json:"session,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	Since   time.Time `json:"since"`
}

// SiteGrantID is the ID of a session's grant of a host.
func SiteGrantID(sessionID, host string) string { return sessionID + " " + host }

// Grants lists them, oldest first.
func (b *Book) Grants() []Grant {
	b.mu.Lock()
	defer b.mu.Unlock()
	return append([]Grant{}, b.grants...)
}

// Has reports whether a grant is in force.
func (b *Book) Has(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.grants, func(g Grant) bool { return g.ID == id })
}

// Give puts a grant in force.
func (b *Book) Give(ctx context.Context, grant Grant) error {
	grant.Since = time.Now()
	return b.change(func() error {
		switch {
		case len(b.Grants()) >= MaxGrants:
			return fault.New(fault.TooLarge, "%d grants are in force already", MaxGrants).Then("withdraw one first")
		case grant.Kind == OnlyReads:
			return b.db.PutReadGrant(ctx, store.ReadGrant{Shape: grant.ID, Site: grant.Site, What: grant.What, GivenAt: grant.Since})
		}
		return nil
	}, func() {
		b.grants = append(slices.DeleteFunc(b.grants, func(g Grant) bool { return g.ID == grant.ID }), grant)
	})
}

// Withdraw succeeds for a grant that is not in force.
func (b *Book) Withdraw(ctx context.Context, id string) error {
	return b.change(func() error { return b.db.DeleteReadGrant(ctx, id) }, func() {
		b.grants = slices.DeleteFunc(b.grants, func(g Grant) bool { return g.ID == id })
	})
}

// EndSession drops the grants of a session that has stopped.
func (b *Book) EndSession(sessionID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.grants = slices.DeleteFunc(b.grants, func(g Grant) bool { return g.Session == sessionID })
}
