package page

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

//go:embed inpage/*.js
var modules embed.FS

// moduleOrder lists each module after those whose values it needs at load.
var moduleOrder = []string{
	"forms", "dom", "text", "labels", "names", "refs", "selectors", "durable", "walk", "states", "snapshot", "aim", "pointer", "fill", "choose", "census", "api",
}

// hideable are the members of an element that the modules use and a form's fields can hide; see forms.js.
const hideable = `ariaChecked ariaCurrent ariaExpanded ariaHidden ariaLabel ariaLevel ariaPressed ariaSelected checkVisibility
	childElementCount childNodes children classList clientHeight clientWidth closest computedName computedRole contains currentCSSZoom
	editContext firstChild firstElementChild focus getAnimations getAttribute getAttributeNames getBoundingClientRect getClientRects
	getRootNode hasAttribute hidden id innerText isConnected isContentEditable localName matches nextSibling nodeType ownerDocument
	parentElement parentNode previousSibling querySelector querySelectorAll removeAttribute role scrollIntoView setAttribute
	shadowRoot textContent title`

// worldScript joins the modules into one function that returns their api.
// An isolated world cannot import, so they share one scope.
var worldScript = sync.OnceValue(func() string {
	var script strings.Builder
	typeComment := regexp.MustCompile(`(?s)/\*\*.*?\*/`)
	for _, name := range moduleOrder {
		source, err := modules.ReadFile("inpage/" + name + ".js")
		if err != nil {
			panic(err) // moduleOrder names a file that is not there
		}
		importing := false
		for line := range strings.Lines(typeComment.ReplaceAllString(string(source), "")) {
			line = strings.TrimSpace(line)
			if importing || strings.HasPrefix(line, "import ") {
				importing = !strings.HasSuffix(line, ";")
			} else if line != "" && !strings.HasPrefix(line, "//") {
				script.WriteString(strings.TrimPrefix(line, "export ") + "\n")
			}
		}
	}
	members := strings.Fields(hideable)
	use := regexp.MustCompile(`(\b|[^\w.])\.(` + strings.Join(members, "|") + `)\b`) // not the dots of a spread
	aliased := use.ReplaceAllString(script.String(), "$1.$$$2")
	return fmt.Sprintf("function() {'use strict';\naliasMembers(['%s']);\n%sreturn api;}", strings.Join(members, "','"), aliased)
})
