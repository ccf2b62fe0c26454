package store

import (
	"context"
	"database/sql"
	"time"
)

// SiteRule is the person's lasting rule for a site.
type SiteRule struct{ Site, Rule string }

// SiteRules returns them all.
func (db *DB) SiteRules(ctx context.Context) ([]SiteRule, error) {
	return collect(ctx, db, func(rows *sql.Rows, r *SiteRule) error { return rows.Scan(&r.Site, &r.Rule) }, `SELECT site, rule FROM site_rules`)
}

// PutSiteRule sets a site's rule, or with "" removes it. It survives the machine's death, since its loss would loosen the site.
func (db *DB) PutSiteRule(ctx context.Context, r SiteRule) error {
	return db.Durably(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM site_rules WHERE site = ?`, r.Site)
		if err == nil && r.Rule != "" {
			_, err = tx.ExecContext(ctx, `INSERT INTO site_rules (site, rule) VALUES (?,?)`, r.Site, r.Rule)
		}
		return err
	})
}

// ReadGrant lets requests of one shape pass as reads. What describes them for the person.
type ReadGrant struct {
	Shape, Site, What string
	GivenAt           time.Time
}

// ReadGrants returns them all, oldest first.
func (db *DB) ReadGrants(ctx context.Context) ([]ReadGrant, error) {
	return collect(ctx, db, func(rows *sql.Rows, g *ReadGrant) error {
		var at int64
		err := rows.Scan(&g.Shape, &g.Site, &g.What, &at)
		g.GivenAt = time.UnixMilli(at)
		return err
	}, `SELECT shape, site, what, given_at FROM read_grants ORDER BY given_at`)
}

// PutReadGrant creates or replaces a grant.
func (db *DB) PutReadGrant(ctx context.Context, g ReadGrant) error {
	_, err := db.ExecContext(ctx, `INSERT OR REPLACE INTO read_grants (shape, site, what, given_at) VALUES (?,?,?,?)`,
		g.Shape, g.Site, g.What, g.GivenAt.UnixMilli())
	return err
}

// DeleteReadGrant succeeds for an unknown shape. It is as durable as PutSiteRule.
func (db *DB) DeleteReadGrant(ctx context.Context, shape string) error {
	return db.Durably(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM read_grants WHERE shape = ?`, shape)
		return err
	})
}
