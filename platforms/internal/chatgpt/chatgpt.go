// Package chatgpt drives chatgpt.com. What it assumes of the site's markup is
// in markup.js, and of its addresses in place.go.
package chatgpt

import (
	_ "embed"

	"github.com/webhelm/webhelm/platforms/internal/site"
)

var (
	//go:embed manifest.yaml
	manifest string
	//go:embed inpage.bundle.js
	inpageBundle string
)

// Adapter describes the platform. Its new-turn is no Action, because the
// queue runs it: see Turn.
func Adapter() site.Adapter {
	return site.Adapter{
		Manifest: manifest,
		Actions:  map[string]site.Action{"list-projects": listProjects, "trigger": trigger, "cleanup": cleanup},
		Home: func(request site.Request) (string, error) {
			origin, err := originOf(request)
			return origin + "/", err
		},
		Settings: checkSettings,
		Compile:  compile,
	}
}

func originOf(request site.Request) (string, error) {
	return site.Origin(request, "WEBHELM_CHATGPT_URL", "https://chatgpt.com")
}

// tab is a tab on the site.
type tab struct {
	*site.Tab
	origin string
}

func newTab(visit site.Visit, origin string) tab {
	return tab{site.NewTab(visit, inpageBundle), origin}
}
