package page

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed inpage/*.js
var modules embed.FS

// moduleOrder lists each module after those whose values it needs at load.
var moduleOrder = []string{
	"dom", "text", "labels", "names", "refs", "selectors", "durable", "walk", "states", "snapshot", "aim", "pointer", "fill", "choose", "api",
}

// worldScript joins the modules into one function that returns their api.
// An isolated world cannot import, so they share one scope.
var worldScript = sync.OnceValue(func() string {
	var script strings.Builder
	script.WriteString("function() {'use strict';\n")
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
	script.WriteString("return api;}")
	return script.String()
})
