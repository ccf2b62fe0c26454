package routine

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Draft is what someone says of a routine as they save it.
type Draft struct {
	Name  string `json:"name"`
	About string `json:"about"`
	// Params has, by name, the recorded text that each parameter stands for.
	Params map[string]string `json:"params"`
	// Steps chooses among the numbered steps, as in "1,2-4?,6-", where ? makes them optional. "" is all.
	Steps string `json:"steps"`

	// base is the routine that this one mends, and baseArgs are the texts with which it was run.
	base     *Routine
	baseArgs map[string]string
}

// builder is the state of one Build.
type builder struct {
	routine  *Routine
	recorded []Recorded
	values   *values
	// sources has the recorded step behind each of the routine's. It is nil for a change of tabs.
	sources []*Recorded
	tabs    []string
	current string
}

// Build makes a routine of recorded steps. It does no I/O. The warnings name what it has left out.
func Build(draft Draft, recorded []Recorded) (_ *Routine, warnings []string, err error) {
	b := &builder{routine: &Routine{Name: draft.Name, About: draft.About}, recorded: recorded}
	if base := draft.base; base != nil {
		b.routine.About, b.routine.Site, b.routine.Params = cmp.Or(draft.About, base.About), base.Site, slices.Clone(base.Params)
	}
	if b.values, err = newValues(draft); err != nil {
		return nil, nil, err
	}
	for _, step := range recorded {
		b.routine.Site = cmp.Or(b.routine.Site, step.Site(), tab.OriginOf(step.Then.URL))
	}
	for i := range recorded {
		switch step := &recorded[i]; {
		case step.Gap != "" && !step.Needed:
			warnings = append(warnings, "left out "+step.Gap)
		case step.Helper == "capture_screenshot" && step.Args["path"] == nil && step.kept == nil: // it is a look
		default:
			b.add(step, recorded[:i], recorded[i+1:])
		}
	}
	b.markSignIn()
	if err := cmp.Or(CheckName(draft.Name), b.choose(draft.Steps)); err != nil {
		return nil, nil, err
	}
	b.nameReads()
	return b.routine, warnings, b.declare(draft)
}

func (b *builder) append(step Step, source *Recorded) {
	b.routine.Steps, b.sources = append(b.routine.Steps, step), append(b.sources, source)
}

func (b *builder) numberOf(tab string) float64 {
	if !slices.Contains(b.tabs, tab) {
		b.tabs = append(b.tabs, tab)
	}
	return float64(slices.Index(b.tabs, tab) + 1)
}

func (b *builder) add(r *Recorded, earlier, later []Recorded) {
	if r.kept != nil {
		b.append(*r.kept, r)
		return
	}
	h := traitsOf(r.Helper)
	step := Step{Helper: r.Helper, Args: map[string]any{}, Targets: targets{}}
	first := b.tabs == nil
	switch number := b.numberOf(r.Tab); {
	case h.TabEffect == helper.ClosesTab:
		step.Args["target"], b.current = number, ""
		b.append(step, r)
		return
	case first && h.TabEffect == helper.OpensTab: // a run has its first tab already
		if step.Helper, b.current = "goto_url", r.Tab; r.Withheld["url"] == "" && slices.Contains([]any{nil, "", "about:blank"}, r.Args["url"]) {
			return
		}
	case !first && r.Tab != b.current && h.TabEffect != helper.OpensTab:
		b.append(Step{Helper: "switch_tab", Args: map[string]any{"target": number}}, nil)
	}
	b.current = r.Tab
	for _, param := range traitsOf(step.Helper).Params {
		value := r.Args[param.Name]
		found, isElement := r.Found[param.Name]
		switch address, _ := value.(string); {
		case r.Withheld[param.Name] != "":
			step.Args[param.Name] = "{{" + b.secret(r.Withheld[param.Name]) + "}}"
		case isElement:
			step.Targets[param.Name] = b.values.inTarget(found, Entered(earlier), Entered(later))
		case value == nil, string(plainjson.Must(value)) == string(param.Default) && !param.IsEntered():
		case param.Name == "url":
			step.Args[param.Name] = b.values.inAddress(address, b.routine.Site)
		case param.Name == "option" && !b.values.isOne(value):
			step.Args[param.Name] = mapTexts(r.WholeOptions(), b.values.asWhole)
		case param.Name == "key", param.Name == "name", param.Name == "button", param.Name == "modifiers":
			step.Args[param.Name] = mapTexts(value, literal)
		default:
			step.Args[param.Name] = mapTexts(value, b.values.inText)
		}
	}
	step.Expect = r.Expect(b.routine.Site, slices.Concat(Entered(b.recorded), slices.Collect(maps.Values(b.values.byName))))
	step.Expect.Address, step.Expect.Dialog = literal(step.Expect.Address), b.values.inText(step.Expect.Dialog)
	step.Expect.Alerts = slices.Clone(step.Expect.Alerts)
	for i, alert := range step.Expect.Alerts {
		step.Expect.Alerts[i] = b.values.inText(alert)
	}
	b.append(step, r)
}

// secret declares a parameter for a text that was not kept.
func (b *builder) secret(kind string) string {
	name := kind
	for n := 2; ; n++ {
		if _, taken := b.routine.param(name); !taken && b.values.byName[name] == "" {
			break
		}
		name = fmt.Sprint(kind, n)
	}
	b.routine.Params = append(b.routine.Params, Param{Name: name, Secret: true})
	return name
}

// markSignIn makes optional an HTTP login, and the few steps that end in a button such as "Log in" after a password. A form that sets one has other words.
func (b *builder) markSignIn() {
	steps, signsIn := b.routine.Steps, regexp.MustCompile(`(?i)\b(log|sign)[ _-]?(in|on)\b`)
	isEntry := func(i int) bool {
		return slices.Contains([]string{"fill_input", "fill_secret", "set_checked"}, steps[i].Helper) && b.sources[i].kept == nil
	}
	for end := range steps {
		source := b.sources[end]
		if source == nil || source.kept != nil || isEntry(end) {
			continue
		}
		if steps[end].Helper == "http_login" { // Chrome may still have the login
			steps[end].Optional = true
		}
		start, passwords := end, 0
		for ; start > 0 && isEntry(start-1) && b.sources[start-1].URL == source.URL; start-- {
			if steps[start-1].Helper == "fill_secret" || b.sources[start-1].Withheld["text"] != "" {
				passwords++
			}
		}
		says := steps[end].Targets["selector"].Name
		if steps[end].Helper == "press_key" {
			says = strings.Join(placeOf(source.URL).path, " ")
		}
		for i := start; i <= end && passwords > 0 && end-start <= 4 && signsIn.MatchString(says); i++ {
			steps[i].Optional = true
		}
	}
}

// choose keeps the steps that a list names, and begins them with their page.
func (b *builder) choose(list string) error {
	all, numbered := b.routine.Steps, strings.Join(b.routine.Outline(), "\n")
	if len(all) == 0 {
		return fault.New(fault.NotReplayable, "there are no steps to save").Then("do the task first; looks and failed calls are left out")
	}
	chosen := map[int]bool{}
	for _, part := range strings.FieldsFunc(cmp.Or(strings.TrimSpace(list), "1-"), func(char rune) bool { return char == ',' || char == ' ' }) {
		span, optional := strings.CutSuffix(part, "?")
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(cmp.Or(to, strconv.Itoa(len(all))))
		if badFirst != nil || badLast != nil || first < 1 || last < first || last > len(all) {
			return fault.New(fault.InvalidArgument, "%.40q names none of the steps 1 to %d", part, len(all)).
				Then("list those to keep as in 1,2-4?,6- where ? makes them optional:\n%s", numbered)
		}
		for n := first; n <= last; n++ {
			chosen[n-1], all[n-1].Optional = true, all[n-1].Optional || optional
		}
	}
	b.routine.Steps = nil
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		source := cmp.Or(b.sources[i], &Recorded{})
		if source.Gap != "" {
			return fault.New(fault.NotReplayable, "step %d cannot be done again: %s", i+1, source.Gap).
				Then("do it with a helper and an element that has a name, or choose the steps without it:\n%s", numbered)
		}
		if b.routine.Steps == nil && all[i].Args["url"] == nil && tab.OriginOf(source.URL) != "" {
			open := Step{Helper: "goto_url", Args: map[string]any{"url": b.values.inAddress(source.URL, b.routine.Site)}}
			open.Expect.Address = literal(kindOf(source.URL, b.routine.Site, slices.Collect(maps.Values(b.values.byName))))
			b.routine.Steps = append(b.routine.Steps, open)
		}
		b.routine.Steps = append(b.routine.Steps, all[i])
	}
	if len(b.routine.Steps) > MaxSteps {
		return fault.New(fault.TooLarge, "there are %d steps, and a routine has at most %d", len(b.routine.Steps), MaxSteps).Then("choose those of one round, as in 1-12")
	}
	return nil
}

// nameReads gives each step whose value is its point a key in the result: text, text2, table and so on.
func (b *builder) nameReads() {
	steps := b.routine.Steps
	for i, step := range steps {
		h := traitsOf(step.Helper)
		if step.As != "" || !h.Captures && (!h.Replayed || h.Group == "Waiting") {
			continue
		}
		kind := step.Helper[strings.LastIndex(step.Helper, "_")+1:]
		name := kind
		for n := 2; slices.ContainsFunc(steps, func(other Step) bool { return other.As == name }); n++ {
			name = fmt.Sprint(kind, n)
		}
		steps[i].As = name
	}
}

// declare lists the parameters in the order of their use, and refuses one that stands for nothing.
func (b *builder) declare(draft Draft) error {
	var used []string
	for _, step := range b.routine.Steps {
		used = append(used, step.paramNames()...)
	}
	for _, name := range slices.Sorted(maps.Keys(draft.Params)) {
		if !slices.Contains(used, name) {
			return fault.New(fault.InvalidArgument, "no step typed, chose or named %.80q, so %s would do nothing", draft.Params[name], name).
				Then("give the text as a step has it:\n%s", strings.Join(b.routine.Outline(), "\n"))
		}
	}
	known := b.routine.Params
	b.routine.Params = nil
	for _, step := range b.routine.Steps {
		for _, name := range slices.Concat(step.paramNames(), namesIn(step.Expect.Address+step.Expect.Dialog+strings.Join(step.Expect.Alerts, " "))) {
			param := Param{Name: name, Example: b.values.byName[name]}
			if at := slices.IndexFunc(known, func(p Param) bool { return p.Name == name }); at >= 0 {
				param = known[at]
			}
			if _, declared := b.routine.param(name); !declared {
				b.routine.Params = append(b.routine.Params, param)
			}
		}
	}
	return nil
}
