// Package e2e tests sessions and helpers through the CLI, in real Chromium.
package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.AtOnce++ // many scenes wait for a slow page
	rig.Main(m)
}

// The modes in which a scene may differ from headless.
var (
	// everyMode is for what both a window and the extension's relay change: the pointer, frames, links, dialogs and navigation.
	everyMode = rig.Modes
	// managedModes are for what a personal browser cannot do.
	managedModes = []rig.Mode{rig.Headless, rig.Headed}
	// personal is for what the relay does in its own way, and for names, which that browser gives only through CDP.
	personal = []rig.Mode{rig.Personal}
)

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
	// also lists the modes in which this scene differs from headless, besides those of its table.
	also []rig.Mode
	// managedOnly is for a scene that needs a call which Chrome refuses to extensions.
	managedOnly bool
	// skipNames leaves out the comparison of names: a dialog is left open, or another scene has the same large page.
	skipNames bool
}

func (sc scene) site() pages {
	site := pages{"/": sc.page}
	for path, body := range sc.more {
		site[path] = body
	}
	return site
}

// playScenes plays each scene in a session of its own, side by side: headless, and in the modes that are given.
func playScenes(t *testing.T, scenes []scene, also ...rig.Mode) {
	t.Parallel()
	for _, sc := range scenes {
		for _, mode := range rig.HeadlessAnd(slices.Concat(also, sc.also)...) {
			if sc.managedOnly && mode.Is(rig.Personal) {
				continue
			}
			rig.Beside(t, mode.Name+"/"+sc.name, func(t *testing.T) { sc.play(t, rig.Shared(t, mode)) })
		}
	}
}

func (sc scene) play(t *testing.T, h *rig.Home) {
	s := h.Start(serve(t, sc.site()))
	result := s.Try(prelude + sc.script)
	if got := strings.TrimSpace(result.Stdout); result.Exit != 0 || got != sc.want {
		t.Fatalf("%s\n got: %s\nwant: %s\n%s", sc.script, got, sc.want, result.Stderr)
	}
	if h.Mode.Is(rig.Headless) && !sc.skipNames {
		s.CompareNames(t)
	}
}
