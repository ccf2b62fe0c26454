package helper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	h.wording = wordingOf(verb, object)
	return h
}

// saysUnless gives the wording for a call in which a boolean argument is false.
func (h *Helper) saysUnless(param, verb, object string) *Helper {
	h.negation, h.negated = param, wordingOf(verb, object)
	return h
}

func wordingOf(verb, object string) wording {
	forms := strings.Split(verb, "/")
	return wording{forms[0], forms[1], forms[2], object}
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

	// chosen is the whole label of an option that was named by a part.
	chosen string
}

// Doing describes the call while it runs.
func (n Narration) Doing() string { return capitalise(n.phrase(n.wording().doing)) }

func (n Narration) wording() wording {
	if h := n.Helper; h.negation != "" && string(n.Args[h.negation]) == "false" {
		return h.negated
	}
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
func (n Narration) sought() string {
	return n.onlyControl(func(string) bool { return true })
}

// missing is the control that the call has not met, if there is exactly one.
func (n Narration) missing() string {
	return n.onlyControl(func(selector string) bool {
		if n.Traced != nil {
			if _, found := n.Traced.Found[selector]; found {
				return false
			}
		}
		return n.Names[selector] == ""
	})
}

func (n Narration) onlyControl(counts func(selector string) bool) (control string) {
	for _, param := range n.Helper.Params {
		if param.role != "selector" || n.text(param) == "" || !counts(n.text(param)) {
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
	case param.role == "chosen":
		return n.quote(cmp.Or(n.withoutSecrets(n.chosen), n.Value()))
	case param.role == "selector":
		return n.control(text)
	case name == "url":
		return n.page(text)
	case name == "path":
		return n.quote(filepath.Base(text))
	default:
		return n.quote(n.withoutSecrets(text))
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
	return "the element " + n.shorten(selector)
}

// page is an address without its scheme and its credentials. A long one loses its middle, since pages differ at the end.
func (n Narration) page(address string) string {
	clean, _ := tab.CleanURL(address)
	parsed, err := url.Parse(clean)
	switch {
	case clean == "about:blank":
		return "a blank page"
	case err == nil && parsed.Scheme == "file":
		return "the file " + n.quote(path.Base(parsed.Path))
	case err != nil || parsed.Host == "":
		return "a page"
	}
	_, rest, _ := strings.Cut(n.Scrub(clean), "://")
	if at := strings.IndexAny(rest, "/?#"); at >= 0 {
		rest = strings.TrimSuffix(rest[at:], "/")
	} else {
		rest = ""
	}
	site, chars := n.shorten(parsed.Host), []rune(strings.Join(strings.Fields(rest), " "))
	if len(chars) > maxShown {
		chars = slices.Concat(chars[:maxShown/2], []rune("…"), chars[len(chars)-maxShown/2:])
	}
	return site + string(chars)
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
