package page

import _ "embed"

//go:embed inpage.bundle.js
var inpageBundle string

// worldScript is a function declaration that runs the modules of inpage/ and returns their api.
// After changing a module, run `go generate ./...`.
func worldScript() string {
	return "function(){return " + apiSlot + "=(" + inpageBundle + ")()}"
}
