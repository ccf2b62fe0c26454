package helper

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/secret"
)

// Secrets is the vault as one session may use it.
type Secrets interface {
	List() ([]secret.Info, error)
	Find(name string) (secret.Info, error)
	// Use returns the text to type into an origin, which is blotted out from then on.
	Use(ctx context.Context, name, origin string) (string, error)
}

func fillSecret(ctx context.Context, session Session, a struct {
	onElement
	Name string `json:"name" obvious:"true" help:"from list_secrets()"`
	actionTimeout
}) (act.Change, error) {
	info, err := session.Secrets().Find(a.Name)
	if err != nil {
		return act.Change{}, err
	}
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return act.Change{}, err
	}
	// The field comes first, so that a code is fresh, and no password manager is asked for the wrong site.
	origin, err := act.OriginOf(ctx, tab, a.Selector, a.Timeout.Duration())
	if err != nil {
		return act.Change{}, err
	}
	text, err := session.Secrets().Use(ctx, a.Name, origin)
	if err != nil {
		return act.Change{}, err
	}
	return act.FillSecret(ctx, tab, a.Selector, text, info.Check, a.Timeout.Duration())
}

func listSecrets(ctx context.Context, session Session, _ struct{}) ([]string, error) {
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return nil, err
	}
	origins, err := act.Origins(ctx, tab)
	if err != nil {
		return nil, err
	}
	all, err := session.Secrets().List()
	names := []string{}
	for _, info := range all {
		if slices.ContainsFunc(origins, func(origin string) bool { return info.Check(origin) == nil }) {
			names = append(names, info.Name)
		}
	}
	return names, err
}

func secrets() []*Helper {
	return []*Helper{
		define("fill_secret", "Type a stored password or one-time code, by name, without seeing it.", fillSecret).destructive().
			says("type/typing/typed", "the secret {name} into {selector}"),

		define("list_secrets", "Return the names of this site's secrets.", listSecrets).readOnly().
			says("list/listing/listed", "the site's secrets"),
	}
}
