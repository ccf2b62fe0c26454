// Package consent keeps what the person has decided beyond one request: their rules for sites, and their grants.
package consent

import (
	"context"
	"sync"

	"github.com/webhelm/webhelm/host/internal/store"
)

// Book is safe for concurrent use. Its readers never wait for the store.
type Book struct {
	db *store.DB
	// changed is called after a rule or a grant has changed.
	changed func()
	// saving makes changes take turns, so that the store and the memory agree. It is taken before mu.
	saving sync.Mutex

	mu     sync.Mutex
	rules  map[string]Rule
	grants []Grant
}

// Open reads what is stored.
func Open(ctx context.Context, db *store.DB, changed func()) (*Book, error) {
	rules, err := db.SiteRules(ctx)
	if err != nil {
		return nil, err
	}
	grants, err := db.ReadGrants(ctx)
	if err != nil {
		return nil, err
	}
	b := &Book{db: db, changed: changed, rules: map[string]Rule{}}
	for _, row := range rules {
		b.rules[row.Site] = Rule(row.Rule)
	}
	for _, row := range grants {
		b.grants = append(b.grants, Grant{ID: row.Shape, Kind: OnlyReads, Site: row.Site, What: row.What, Since: row.GivenAt})
	}
	return b, nil
}

// change stores a change, and then applies it under the lock.
func (b *Book) change(save func() error, apply func()) error {
	b.saving.Lock()
	err := save()
	if err == nil {
		b.mu.Lock()
		apply()
		b.mu.Unlock()
	}
	b.saving.Unlock()
	if err == nil {
		b.changed()
	}
	return err
}
