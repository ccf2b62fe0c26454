// Package routine keeps tasks that were done once, and does them again: exactly as recorded, or not at all.
package routine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Format is the version of the file that this release writes, and the latest that it reads.
const Format = 1

// Limits of one routine.
const (
	MaxSteps     = 500
	MaxParams    = 50
	MaxFileBytes = 1 << 20
)

// Routine is the content of one file. Its texts may hold {{parameters}}.
type Routine struct {
	Name, About string
	// Site is the origin against which an address that begins with a slash is read.
	Site   string
	Params []Param
	Steps  []Step
}

// Param is a value that each run gives.
type Param struct {
	Name string `json:"name"`
	// Example is the text of the recording. It is never used in place of an argument.
	Example string  `json:"example,omitempty"`
	Default *string `json:"default,omitempty"`
	// Secret keeps the argument out of all that is stored or shown.
	Secret bool `json:"secret,omitempty"`
}

// Step is one call of a helper.
type Step struct {
	Helper string
	// Args are JSON values by name. An argument that names an element is in Targets instead.
	Args    map[string]any
	Targets map[string]target.Target
	// Optional passes the step over if its element is not there.
	Optional bool
	// As is the key under which a run returns what the step read.
	As     string
	Expect Expect
}

// Expect is what followed a step when it was recorded.
type Expect struct {
	// Address is the kind of address, as in /issues/:id. "" is any.
	Address string `json:"address,omitempty"`
	// Status is that of an error page, if the step led to one.
	Status int `json:"status,omitempty"`
	// Writes must each be sent and answered alike, as in "POST /issues 302".
	Writes []string `json:"writes,omitempty"`
	// Alerts may appear. Any other that is new stops the run.
	Alerts []string `json:"alerts,omitempty"`
	// Dialog is the question of a confirm or other dialog that the step opened.
	Dialog string `json:"dialog,omitempty"`
}

// ExpectOf reads the input expect of a pipeline's node.
func ExpectOf(object json.RawMessage) (expect Expect, err error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&expect)
	for _, line := range expect.Writes {
		if _, ok := parseWrite(line); !ok {
			err = fmt.Errorf("%.80q is no write", line)
		}
	}
	if err != nil {
		return expect, fault.New(fault.InvalidArgument, "expect cannot be read: %v", err).Then(`write it as {"address": "/orders/:id", "writes": ["POST /orders 302"]}`)
	}
	return expect, nil
}

// Signature is the name with the parameters, as in "refund(order, reason)".
func (r *Routine) Signature() string {
	var names []string
	for _, param := range r.Params {
		names = append(names, param.Name)
	}
	return r.Name + "(" + strings.Join(names, ", ") + ")"
}

func (r *Routine) param(name string) (Param, bool) {
	at := slices.IndexFunc(r.Params, func(p Param) bool { return p.Name == name })
	if at < 0 {
		return Param{}, false
	}
	return r.Params[at], true
}

// Bind checks the arguments of a run that begins at a step, and fills in the defaults.
func (r *Routine) Bind(args map[string]string, from int) (map[string]string, error) {
	if from < 0 || from > len(r.Steps) {
		return nil, fault.New(fault.InvalidArgument, "%s has no step %d", r.Name, from).Then("start from one of 1 to %d", len(r.Steps))
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if _, known := r.param(name); !known {
			return nil, fault.New(fault.InvalidArgument, "%s has no parameter %.60q", r.Name, name).Then("it is %s", r.Signature())
		}
	}
	bound := map[string]string{}
	maps.Copy(bound, args)
	steps := r.Steps[max(from, 1)-1:]
	for _, param := range r.Params {
		if _, given := bound[param.Name]; given {
			continue
		}
		// A password is not needed while the login lasts.
		needs := func(s Step) bool {
			return (!s.Optional || !param.Secret) && slices.Contains(s.paramNames(), param.Name)
		}
		if param.Default != nil {
			bound[param.Name] = *param.Default
		} else if slices.ContainsFunc(steps, needs) {
			return nil, fault.New(fault.InvalidArgument, "%s needs the argument %s", r.Name, param.Name).Then("it is %s", r.Signature())
		}
	}
	for i, step := range steps {
		if _, err := step.filled(r.Site, bound); err != nil && fault.CodeOf(err) != fault.LoginExpired {
			return nil, atStep(max(from, 1)+i, step, err)
		}
	}
	return bound, nil
}

func atStep(number int, step Step, err error) *fault.Error {
	failure := fault.From(err)
	return fault.New(failure.Code, "step %d, %s: %s", number, step, failure.Cause).Then("%s", failure.Next)
}

// String tells of the step in one line, as in `click button "Remove" in the row "{{item}}"`.
func (s Step) String() string {
	words := []string{s.Helper}
	h, err := helper.Lookup(s.Helper)
	if err != nil {
		return s.Helper
	}
	for _, param := range h.Params {
		if t, isTarget := s.Targets[param.Name]; isTarget {
			words = append(words, t.String())
		} else if value, given := s.Args[param.Name]; given && param.Name != "timeout" {
			words = append(words, bounded.Text(string(plainjson.Must(value)), 100))
		}
	}
	return strings.Join(words, " ")
}

// Outline has one numbered line for each step.
func (r *Routine) Outline() []string {
	var lines []string
	for i, step := range r.Steps {
		line := fmt.Sprintf("%d. %s", i+1, step)
		if step.Optional {
			line += " (optional)"
		}
		if follows := cmp.Or(strings.Join(step.Expect.Writes, ", "), step.Expect.Address); follows != "" {
			line += " → " + follows
		}
		lines = append(lines, line)
	}
	return lines
}
