package client

import (
	"context"
	"time"
)

// Identity is a row of ListIdentities.
type Identity struct {
	Name string `json:"name"`
	// Sessions are the ids of those that use it now.
	Sessions  []string  `json:"sessions"`
	CreatedAt time.Time `json:"created_at"`
	// LastUsedAt is when its last session started.
	LastUsedAt time.Time `json:"last_used_at"`
}

// IdentityList is the result of ListIdentities, by name.
type IdentityList struct {
	Identities []Identity `json:"identities"`
}

// ListIdentities lists the named cookie jars.
func (c *Client) ListIdentities(ctx context.Context) (list IdentityList, err error) {
	err = c.Call(ctx, "identity.list", nil, &list)
	return list, err
}

// DeleteIdentity forgets an identity's logins. It fails with identity_busy
// while sessions use it, unless force stops them.
func (c *Client) DeleteIdentity(ctx context.Context, name string, force bool) error {
	return c.Call(ctx, "identity.delete", map[string]any{"name": name, "force": force}, nil)
}
