package page

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"sync"
)

// inpageBundle is a function declaration that runs the modules of inpage/ and returns their api.
// After changing a module, run `go generate ./...`.
//
//go:embed inpage.bundle.js
var inpageBundle string

// bundleSlot is where a world keeps that function. Another build's has another.
var bundleSlot = sync.OnceValue(func() string {
	return fmt.Sprintf("globalThis[Symbol.for('webhelm.%x')]", crc32.ChecksumIEEE([]byte(inpageBundle)))
})

// depositScript leaves the bundle in a world, and runs none of it.
func depositScript() string { return bundleSlot() + "=" + inpageBundle }

// installScript returns the api, or nothing in a world that lacks the bundle.
func installScript() string { return "function(){return " + apiSlot + "=" + bundleSlot() + "?.()}" }
