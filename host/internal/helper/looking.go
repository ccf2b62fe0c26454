package helper

import (
	"context"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/look"
)

type lookArgs struct {
	Find     string  `json:"find" default:"null" log:"target" help:"search the whole page, and give the rows that hold this text; a|b finds either"`
	Within   string  `json:"within" default:"null" log:"selector" help:"a selector; give all that lies in it"`
	All      bool    `json:"all" default:"false" help:"the whole page again, not only what differs"`
	MaxChars int     `json:"max_chars" default:"6000" help:"the budget"`
	Timeout  Seconds `json:"timeout" default:"3" help:"seconds to wait"`
}

// minLookChars leaves room to say what is left out.
const minLookChars = 100

func lookAtPage(ctx context.Context, session Session, a lookArgs) (string, error) {
	if a.MaxChars < minLookChars {
		return "", fault.New(fault.InvalidArgument, "max_chars is %d", a.MaxChars).Then("give at least %d", minLookChars)
	}
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return "", err
	}
	seen, err := look.Look(ctx, tab, look.Options{
		Find: strings.TrimSpace(a.Find), Within: a.Within, All: a.All, MaxChars: a.MaxChars, Timeout: a.Timeout.Duration(),
	})
	if err != nil {
		return "", err
	}
	if line := session.NameRoutines(tab.URL()); line != "" {
		seen += "\n! " + line
	}
	return seen, nil
}
