package helper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// maxShown is how many characters of a name or an argument a sentence holds.
const maxShown = 60

// wording is how a person is told of a helper's call.
type wording struct{ do, doing, done, object string }

// says gives a helper its wording. Verb is three forms, as in "open/opening/opened". In object, {NAME} stands for
// an argument, {NAME|text} has a text for when it is left out, and {focus} is the control that has the keyboard.
func (h *Helper) says(verb, object string) *Helper {
	forms := strings.Split(verb, "/")
	h.wording = wording{forms[0], forms[1], forms[2], object}
	return h
}

// Narration tells a person of one call. Only Value holds typed text.
type Narration struct {
	Helper *Helper
	Args   Args
	// Names are what the page calls the controls, by selector. That of "" has the keyboard.
	Names map[string]string
	// Scrub takes passwords out of a text, before it is cut.
	Scrub func(string) string
	// Traced says whether input was sent, and whether typed text is public. Without it, neither is.
	Traced *trace.Trace
}

// Doing describes the call while it runs.
func (n Narration) Doing() string { return capitalise(n.phrase(n.wording().doing)) }

// Outcome describes how the call ended, given its error's code or "".
func (n Narration) Outcome(code fault.Code) string {
	w := n.wording()
	stopped := map[fault.Code]string{fault.WriteDenied: "denied", fault.WriteHeld: "held", fault.Declined: "declined"}[code]
	switch {
	case code == "":
		return capitalise(n.phrase(w.done))
	case (code == fault.NotFound || code == fault.StaleRef) && n.sought() != "":
		return "Could not find " + n.sought()
	case code == fault.Timeout && w.do == "wait":
		return "Gave up " + n.phrase(w.doing)
	case code == fault.Paused:
		return "Was paused while " + n.phrase(w.doing)
	case code == fault.Cancelled || code == fault.UnknownSession:
		return "Was stopped while " + n.phrase(w.doing)
	case stopped != "" && n.Traced != nil && n.Traced.Progress == trace.Acted:
		return capitalise(n.phrase(w.done)) + ", but its write was " + stopped
	case code == fault.OutcomeUnknown:
		return "Tried to " + n.phrase(w.do) + ", with an unknown result"
	}
	return "Could not " + n.phrase(w.do)
}

func (n Narration) wording() wording {
	return cmp.Or(n.Helper.wording, wording{"run", "running", "ran", n.Helper.Name})
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]+\}`) })

func (n Narration) phrase(verb string) string {
	return strings.TrimSpace(verb + " " + placeholder().ReplaceAllStringFunc(n.wording().object, func(found string) string {
		name, otherwise, _ := strings.Cut(strings.Trim(found, "{}"), "|")
		return cmp.Or(n.argument(name), otherwise)
	}))
}

// sought is the control that the call looks for, if there is exactly one.
func (n Narration) sought() (control string) {
	for _, param := range n.Helper.Params {
		if param.role != "selector" || n.text(param) == "" {
			continue
		}
		if control != "" {
			return ""
		}
		control = n.argument(param.Name)
	}
	return control
}

// text is an argument that is a string, or the first of a list of them.
func (n Narration) text(param Param) string {
	var list stringList
	if json.Unmarshal(n.Args[param.Name], &list) != nil || len(list) == 0 {
		return ""
	}
	return list[0]
}

func (n Narration) argument(name string) string {
	if name == "focus" {
		return n.quote(n.Names[""])
	}
	param, _ := n.Helper.param(name)
	switch text := n.text(param); {
	case text == "":
		return ""
	case param.role == "typed" || param.role == "source":
		return keys.CommandKey(text)
	case param.role == "selector":
		return n.control(text)
	case name == "url":
		return n.shorten(siteOf(text))
	case name == "path":
		return n.quote(filepath.Base(text))
	default:
		return n.quote(text)
	}
}

// byWords finds the words in a selector that names its control by them.
var byWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|>>)\s*(?:(?:text|label|placeholder)\s*=\s*["']?([^>]+?)["']?|role\s*=\s*\w+\[name=["']([^>]+?)["']i?\]|["']([^>]+)["'])\s*$`)
})

func (n Narration) control(selector string) string {
	if name := n.quote(n.Names[selector]); name != "" {
		return name
	}
	if described, isTarget := target.Of(selector); isTarget {
		return cmp.Or(n.quote(described.Name), "a control")
	}
	switch words := byWords().FindStringSubmatch(selector); {
	case words != nil:
		return n.quote(cmp.Or(words[1:]...))
	case world.IsRef(selector):
		return "a control"
	case selector == "body":
		return "the page"
	}
	return n.shorten(selector)
}

// siteOf leaves out all of an address that may be private.
func siteOf(address string) string {
	clean, _ := tab.CleanURL(address)
	parsed, err := url.Parse(clean)
	switch {
	case err == nil && parsed.Host != "":
		return parsed.Host
	case clean == "about:blank":
		return "a blank page"
	}
	return "a page"
}

func (n Narration) quote(text string) string {
	if text = n.shorten(text); text == "" {
		return ""
	}
	return fmt.Sprintf(`"%s"`, text) //nolint:gocritic // a person reads it, so nothing is escaped
}

func (n Narration) shorten(text string) string {
	chars := []rune(strings.Join(strings.Fields(n.Scrub(text)), " "))
	if len(chars) > maxShown {
		return string(chars[:maxShown-1]) + "…"
	}
	return string(chars)
}

func capitalise(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }

// StoredArgs returns what a stored step tells of its arguments: its replay, or else its target.
func (h *Helper) StoredArgs(replay json.RawMessage, target string) Args {
	given := Args{}
	if json.Unmarshal(replay, &given) == nil && given["secret_url"] == nil {
		return given
	}
	for _, param := range h.Params {
		if param.role == "selector" || param.role == "target" {
			return Args{param.Name: quoted(target)}
		}
	}
	return given
}
