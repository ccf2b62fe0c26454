package helper

import (
	"context"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/secret"
)

// Secrets is the vault as one session may use it.
type Secrets interface {
	List() ([]secret.Info, error)
	Find(name string) (secret.Info, error)
	// Use returns the text to type into an origin, which is blotted out from then on.
	Use(ctx context.Context, name, origin string) (string, error)
	// UseAsLogin is Use for the password of an HTTP login.
	UseAsLogin(ctx context.Context, name, origin, user string) (string, error)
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

func httpLogin(ctx context.Context, session Session, a struct {
	User string `json:"user" obvious:"true" help:"the user's name"`
	Name string `json:"name" obvious:"true" help:"from list_secrets()"`
	loadTimeout
}) (change act.Change, err error) {
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return change, err
	}
	challenge, asked := tab.Challenge()
	if !asked {
		return change, fault.New(fault.NoDialog, "this page asks for no HTTP login").Then("reload() if it should; a form's password takes fill_secret()")
	}
	password, err := session.Secrets().UseAsLogin(ctx, a.Name, challenge.Origin, a.User)
	if err != nil {
		return change, err
	}
	err = session.WithLogin(ctx, tab, challenge.Origin, a.User, password, func() (err error) {
		change, err = act.Reload(ctx, tab, false, a.Timeout.Duration())
		return err
	})
	if again, asked := tab.Challenge(); err == nil && asked && again.Origin == challenge.Origin {
		return act.Change{}, fault.New(fault.InputRejected, "%s did not accept the user %.100q with the secret %q", again.Origin, a.User, a.Name).
			Then("do not guess: tell the user, or request_human()")
	}
	return change, err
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
	if challenge, asked := tab.Challenge(); asked { // its page is Chrome's own
		origins = append(origins, challenge.Origin)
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

		define("http_login", "Answer a page's HTTP authentication with a stored password.", httpLogin).destructive().
			says("sign/signing/signed", "in as {user} with the secret {name}"),

		define("list_secrets", "Return the names of this site's secrets.", listSecrets).readOnly().
			says("list/listing/listed", "the site's secrets"),
	}
}
