package showing

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/routine"
)

// saving is the form that the person fills in after a recording.
type saving struct {
	Name  string `json:"name"`
	About string `json:"about"`
	// Replace is set if the form has said that a routine has this name.
	Replace bool `json:"replace"`
	// LeaveOut has ids of steps.
	LeaveOut []string `json:"leaveOut"`
	Params   []pick   `json:"params"`
}

// pick makes a Value a parameter, or has a stored secret stand for it.
type pick struct {
	Value  string `json:"value"`
	Name   string `json:"name"`
	Secret string `json:"secret"`
}

func (form saving) save(shelf routine.Shelf, steps []deed, values []Value) (*routine.Routine, error) {
	if !form.Replace && slices.Contains(shelf.Names(), form.Name) {
		return nil, fault.New(fault.InvalidArgument, "there is a routine named %s", form.Name).Then("choose another name")
	}
	built, err := form.build(steps, values)
	if err != nil {
		return nil, err
	}
	return built, shelf.Save(built)
}

func (form saving) build(steps []deed, values []Value) (*routine.Routine, error) {
	isKept := func(id string) bool { return !slices.Contains(form.LeaveOut, id) }
	draft := routine.Draft{Name: form.Name, About: form.About, Params: map[string]string{}}
	// withheld has, by step, what stands for a value that was not kept.
	withheld, names, files := map[string]pick{}, []string{}, []string{}
	for _, value := range values {
		at := slices.IndexFunc(form.Params, func(p pick) bool { return p.Value == value.ID })
		if at < 0 && value.Kind == "text" || !slices.ContainsFunc(value.steps, isKept) {
			continue
		}
		picked := pick{Name: value.Name}
		if at >= 0 {
			picked = pick{Name: cmp.Or(form.Params[at].Name, value.Name), Secret: form.Params[at].Secret}
		}
		if slices.Contains(value.Secrets, picked.Secret) {
			withheld[value.steps[0]] = picked
			continue
		}
		if slices.Contains(names, picked.Name) {
			return nil, fault.New(fault.InvalidArgument, "two parameters are named %.70q", picked.Name).Then("give each a name of its own")
		}
		switch names = append(names, picked.Name); value.Kind {
		case "text":
			draft.Params[picked.Name] = value.whole
		case "file":
			files = append(files, picked.Name)
			fallthrough
		default:
			withheld[value.steps[0]] = pick{Name: picked.Name}
		}
	}
	var recorded []routine.Recorded
	for _, d := range steps {
		if isKept(d.id) {
			recorded = append(recorded, d.recorded(withheld[d.id]))
		}
	}
	built, _, err := routine.Build(draft, recorded)
	if err != nil {
		return nil, err
	}
	for i, param := range built.Params {
		built.Params[i].Secret = param.Secret && !slices.Contains(files, param.Name)
	}
	return built, nil
}

// recorded is the call of a helper that an agent would have made.
func (d deed) recorded(standIn pick) routine.Recorded {
	r := routine.Recorded{
		Args: map[string]any{}, Withheld: map[string]string{}, Tab: strconv.Itoa(d.tab), URL: cmp.Or(d.before, d.after),
		Then: routine.Outcome{URL: d.after, Dialog: d.question, Alerts: d.alerts},
	}
	for _, w := range d.writes {
		r.Then.Writes = append(r.Then.Writes, *w)
	}
	if missed := d.missed(); missed != "" {
		r.Helper, r.Args["message"] = "request_human", "When this was recorded, you "+missed+". Please do that now, and press Done."
		return r
	}
	if slices.Contains([]kind{click, fill, choose, tick, upload}, d.Kind) {
		r.Found = map[string]target.Found{"selector": d.Found}
	}
	enter := func(param string, value any) {
		if d.Private || d.Kind == upload {
			r.Withheld[param] = standIn.Name
		} else if value != nil {
			r.Args[param] = value
		}
	}
	switch r.Helper = helpers[d.Kind]; {
	case standIn.Secret != "":
		r.Helper, r.Args["name"] = "fill_secret", standIn.Secret
	case d.Kind == click:
		d.pressInto(r.Args)
	case d.Kind == fill:
		enter("text", d.value())
	case d.Kind == choose && len(d.Values) == 1:
		r.Args["option"] = d.value()
	case d.Kind == choose:
		r.Args["option"] = asList(d.Values)
	case d.Kind == tick:
		r.Args["checked"] = d.On
	case d.Kind == key:
		r.Args["key"] = d.chord()
	case d.Kind == upload:
		enter("path", nil)
	case d.Kind == dialog:
		r.Args["accept"] = d.On
		enter("text", nil)
	case d.Kind == open:
		enter("url", d.value())
	}
	return r
}

var helpers = map[kind]string{
	click: "click", fill: "fill_input", choose: "select_option", tick: "set_checked", key: "press_key", upload: "upload_file",
	dialog: "handle_dialog", open: "goto_url", back: "go_back", reload: "reload",
}

// pressInto gives a click the arguments in which it differs from a plain one.
func (d deed) pressInto(args map[string]any) {
	if d.Button != "left" {
		args["button"] = d.Button
	}
	if d.clicks > 1 {
		args["clicks"] = float64(d.clicks)
	}
	if len(d.Modifiers) > 0 {
		args["modifiers"] = asList(d.Modifiers)
	}
}

func asList(texts []string) []any {
	list := []any{}
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}
