package runner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/pause"
)

// maxNamed is how many routines a look names.
const maxNamed = 8

// inSession is the routines as one session's helpers use them.
type inSession struct {
	runner  *Runner
	session *session.Session
}

// RoutinesIn implements the helpers for a session.
func (r *Runner) RoutinesIn(s *session.Session) helper.Routines { return inSession{r, s} }

func (in inSession) Save(ctx context.Context, name string, params map[string]string, about, steps string) (any, error) {
	return in.runner.SaveRoutine(ctx, in.session.ID(), routine.Draft{Name: name, About: about, Params: params, Steps: steps})
}

func (in inSession) Run(ctx context.Context, name string, args json.RawMessage, start int) (any, error) {
	order, err := in.runner.Order(name, args, start)
	if err != nil {
		return nil, err
	}
	ctx, cancel := pause.WithLimit(ctx, 0, DefaultTimeout, nil)
	defer cancel()
	result := in.runner.Play(ctx, &Visit{session: in.session, borrowed: true}, order)
	return result, result.Err()
}

// List keeps from a confined client the sites that it may not open, and the values that the person entered.
func (in inSession) List(ctx context.Context) any {
	listed := in.runner.ListRoutines().Routines
	if settings.From(ctx).Confined() {
		listed = slices.DeleteFunc(listed, func(r Listed) bool { return r.Site != "" && in.session.CheckURL(ctx, r.Site) != nil })
		for _, r := range listed {
			for i, param := range r.Params {
				if r.Params[i].Example = ""; param.Default != nil {
					r.Params[i].Default = new("…")
				}
			}
		}
	}
	return listed
}

func (in inSession) Naming(origin string) string {
	all, _ := in.runner.Routines().All() // `routine list` names the broken ones
	var named []string
	for _, r := range all {
		if r.Site == origin {
			named = append(named, r.Signature())
		}
	}
	if len(named) > maxNamed {
		named = append(named[:maxNamed], "more in list_routines()")
	}
	if named == nil {
		return ""
	}
	return "routines of this site, for run_routine(name, args): " + strings.Join(named, ", ")
}

// Listed is one line of routine.list.
type Listed struct {
	Name   string          `json:"name"`
	About  string          `json:"about,omitempty"`
	Site   string          `json:"site"`
	Params []routine.Param `json:"params"`
	Steps  int             `json:"steps"`
}

// Listing is the result of routine.list.
type Listing struct {
	Routines []Listed `json:"routines"`
	// Warnings name the files that could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// ListRoutines returns them by name.
func (r *Runner) ListRoutines() Listing {
	all, broken := r.Routines().All()
	listing := Listing{Routines: []Listed{}}
	for _, one := range all {
		listing.Routines = append(listing.Routines, Listed{one.Name, one.About, one.Site, append([]routine.Param{}, one.Params...), len(one.Steps)})
	}
	for _, err := range broken {
		listing.Warnings = append(listing.Warnings, fault.From(err).Error())
	}
	return listing
}
