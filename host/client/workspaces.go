package client

import "context"

// WorkspaceOptions are the params of EnsureWorkspace. What is left out is kept.
type WorkspaceOptions struct {
	Name string `json:"name"`
	// Size is the capacity in tabs, 1 to 64. A new workspace defaults to 5.
	Size int `json:"size,omitempty"`
	// Allow limits the hosts of the workspace's sessions. An empty list that
	// is not nil lifts the limit.
	Allow []string `json:"allow,omitzero"`
	// Writes is the loosest setting of the sessions that start later: "allow", "ask" or "deny".
	Writes string `json:"writes,omitempty"`
	// Identity is that of the sessions that start later. A pointer to "" lifts it.
	Identity *string `json:"identity,omitempty"`
}

// Workspace is the result of EnsureWorkspace. Both sizes are the capacity.
type Workspace struct {
	Name               string   `json:"name"`
	PoolSize           int      `json:"poolSize"`
	MaxCapacity        int      `json:"maxCapacity"`
	Initialized        bool     `json:"initialized"`
	WorkspaceSupported bool     `json:"workspace_supported"`
	Allow              []string `json:"allow,omitempty"`
	Writes             string   `json:"writes,omitempty"`
	Identity           string   `json:"identity,omitempty"`
}

// EnsureWorkspace creates, keeps or resizes a workspace. Shrinking closes no tab.
func (c *Client) EnsureWorkspace(ctx context.Context, options WorkspaceOptions) (workspace Workspace, err error) {
	err = c.Call(ctx, "ensureWorkspace", options, &workspace)
	return workspace, err
}

// DeleteWorkspace fails with workspace_busy while the workspace has sessions,
// unless force stops them. An unknown name succeeds.
func (c *Client) DeleteWorkspace(ctx context.Context, name string, force bool) error {
	return c.Call(ctx, "deleteWorkspace", map[string]any{"name": name, "force": force}, nil)
}
