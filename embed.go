// Package webhelm holds the files that ship inside the binary. They stay at the
// top of the repository so that the checkout loads as an unpacked extension.
package webhelm

import (
	"embed"
	"io/fs"
)

//go:embed manifest.json extension skills
var files embed.FS

// Files returns manifest.json, extension/ and skills/.
func Files() fs.FS { return files }

//go:embed dashboard extension/shared extension/colors.js extension/icons/icon.svg
var dashboard embed.FS

// Dashboard returns the dashboard's page, with what it shares with the extension.
func Dashboard() fs.FS { return dashboard }
