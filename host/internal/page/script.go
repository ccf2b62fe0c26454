package page

import (
	"crypto/rand"
	_ "embed"
	"sync"
)

// inpageBundle is a function declaration that runs the modules of inpage/ and returns their api.
// After changing a module, run `go generate ./...`.
//
//go:embed inpage.bundle.js
var inpageBundle string

// bundleSlot is where a world keeps that function. Each daemon has its own.
var bundleSlot = sync.OnceValue(func() string { return "globalThis[Symbol.for('webhelm." + rand.Text() + "')]" })

// depositScript leaves the bundle in a world, and runs none of it.
func depositScript() string { return bundleSlot() + "=" + inpageBundle }

// installScript runs the bundle once, and returns the api. In a world that lacks the bundle it returns nothing.
func installScript() string {
	return "function(){const bundle=" + bundleSlot() + ";return bundle&&(" + apiSlot + "=bundle.api??=bundle())}"
}
