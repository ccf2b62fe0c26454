// Package generic is the platform that opens any page.
package generic

import (
	"context"
	_ "embed"
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

//go:embed manifest.yaml
var manifest string

const (
	loadTimeout     = 30 * time.Second
	selectorTimeout = 20 * time.Second
)

// Adapter describes the platform.
func Adapter() site.Adapter {
	return site.Adapter{Manifest: manifest, Actions: map[string]site.Action{"open": open}, Compile: compile}
}

type target struct{ url, selector string }

func readTarget(config *shape.Object) target {
	config.Require("url")
	return target{
		url:      config.URL("url", "http", "https"),
		selector: config.Match("waitForSelector", "a selector", func(text string) bool { return text != "" }),
	}
}

func compile(task site.Task) (site.Plan, []shape.Issue) {
	input := shape.Strict("task.input", task.Input)
	readTarget(input)
	return site.Plan{Settings: task.Input}, input.Issues()
}

func open(request site.Request) (site.Step, error) {
	values := request.Config()
	if values["url"] == nil && request.URL != "" {
		values["url"] = request.URL
	}
	config := shape.Lenient("", values)
	return readTarget(config).visit, site.Invalid(config.Issues())
}

func (t target) visit(ctx context.Context, visit site.Visit) (site.Outcome, error) {
	loading, cancel := site.WithTimeout(ctx, loadTimeout)
	defer cancel()
	if _, err := visit.Page.Call(loading, "goto_url", map[string]any{"url": t.url}); err != nil {
		return site.Outcome{}, err
	}
	if t.selector != "" {
		found, err := visit.Page.Call(ctx, "wait_for_element", map[string]any{"selector": t.selector, "timeout": selectorTimeout.Seconds()})
		if err == nil && string(found) != "true" {
			err = fault.New(fault.Timeout, "nothing matched waitForSelector %q within %s", t.selector, selectorTimeout).
				Then("check the selector")
		}
		if err != nil {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
	}
	var page struct {
		URL   string `json:"url"`
		Title string `json:"title"`
	}
	info, err := visit.Page.Call(ctx, "page_info", map[string]any{})
	if err == nil {
		err = json.Unmarshal(info, &page)
	}
	if err == nil && page.URL == "" {
		err = fault.New(fault.DialogOpen, "the page opened a dialog").Then("use a platform action that answers it")
	}
	return site.Outcome{Value: page}, err
}
