// Package e2e tests sessions and helpers through the CLI, in real Chromium.
package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// inEachMode runs test on the shared home of every kind of browser.
func inEachMode(t *testing.T, test func(t *testing.T, h *rig.Home)) {
	for _, mode := range rig.Modes {
		t.Run(mode.Name, func(t *testing.T) { test(t, rig.Shared(t, mode)) })
	}
}

// pages maps a path to its body. In a body, OTHER stands for the same server as
// another site, whose frames run out of process. Each page has `truth`, and
// `note`, which adds to it.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, known := p[r.URL.Path]
	if !known {
		http.NotFound(w, r)
		return
	}
	if strings.HasSuffix(r.URL.Path, ".txt") {
		fmt.Fprint(w, body)
		return
	}
	other := "http://" + strings.NewReplacer("127.0.0.1", "localhost", "localhost", "127.0.0.1").Replace(r.Host)
	fmt.Fprint(w, `<!doctype html><meta charset="utf-8"><script>var truth = [], note = x => void truth.push(x);`+
		`onmessage = e => note(e.data)</script>`+strings.ReplaceAll(body, "OTHER", other))
}

func serve(t *testing.T, site pages) string { return rig.Serve(t, rig.WithQueries(site)) }

const prelude = rig.Prelude

// scene is a page, what an agent does on it, and what that must print.
type scene struct {
	name, page   string
	more         pages
	script, want string
}

func (sc scene) site() pages {
	site := pages{"/": sc.page}
	for path, body := range sc.more {
		site[path] = body
	}
	return site
}

func playScenes(t *testing.T, scenes []scene) {
	inEachMode(t, func(t *testing.T, h *rig.Home) {
		for _, sc := range scenes {
			t.Run(sc.name, func(t *testing.T) {
				s := h.For(t).Start(serve(t, sc.site()))
				s.Exec(prelude)
				s.Expect(sc.script, sc.want)
				if h.Mode.Name == rig.Headless.Name {
					s.CompareNames(t)
				}
			})
		}
	})
}
