// Package widgets makes one obvious call on each widget of real component libraries.
package widgets

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var bundles = []string{"react", "plain"}

const page = `<!doctype html><meta charset="utf-8"><title>Widget</title><link rel="stylesheet" href="plain.css">
<div id="app" style="width:500px;margin:30px"></div>
<button style="position:fixed;right:20px;top:20px">Save</button>
<script src="%s.js"></script>`

// prelude reads the state only after the focus has left, since some widgets drop their text then.
const prelude = `
import re, time
from functools import partial
select_option, fill_input = partial(select_option, timeout=60), partial(fill_input, timeout=60)  # a long list is slow on a loaded machine
open('notes.txt', 'w').write('x')
def until(read, holds=bool):
    end = time.time() + 20
    while not holds(found := read()) and time.time() < end:
        time.sleep(0.05)
    return found
def find(pattern):
    lines = until(lambda: [line for line in snapshot().splitlines() if '[ref=' in line and re.search(pattern, line)])
    assert lines, f'no {pattern} in\n{snapshot()}'
    return re.search(r'\[ref=(\w+)\]', lines[0])[1]
def show(url):
    goto_url(url)
    assert until(lambda: js('!!window.state')), 'the widget did not start'
def expect(want):
    click_at_xy(*js('(box => [box.x + 5, box.y + 5])(document.querySelector("body > button").getBoundingClientRect())'))
    js('new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))')
    held = until(lambda: js('state()'), lambda held: held == want)
    assert held == want, f'the call succeeded, and the application holds {repr(held)[-200:]}'
`

// serve bundles the widgets, and returns their address.
func serve(t *testing.T) string {
	const libraries = "testdata/node_modules"
	if _, err := os.Stat(libraries); err != nil {
		t.Fatalf("%v; run: scripts/setup widgets", err)
	}
	dir := t.TempDir()
	esbuild := exec.Command(filepath.Join(rig.Root(), "node_modules", ".bin", "esbuild"), "testdata/react.jsx", "testdata/plain.js",
		"--bundle", "--minify", "--jsx=automatic", "--loader:.webp=dataurl", "--loader:.png=dataurl", "--outdir="+dir)
	if said, err := esbuild.CombinedOutput(); err != nil {
		t.Fatalf("esbuild: %v\n%s", err, said)
	}
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir(dir)))
	site.Handle("/node_modules/", http.FileServer(http.Dir("testdata")))
	for _, bundle := range bundles {
		site.HandleFunc("/"+bundle+".html", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, page, bundle) })
	}
	return rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600") // the bundles are large, and this browser sees no other site
		site.ServeHTTP(w, r)
	}))
}

func TestWidgets(t *testing.T) {
	t.Parallel()
	origin := serve(t)
	for _, mode := range rig.HeadlessAnd() {
		for _, bundle := range bundles {
			rig.Beside(t, mode.Name+"/"+bundle, func(t *testing.T) { checkBundle(t, rig.Shared(t, mode), origin, bundle) })
		}
	}
}

// checkBundle uses one tab for all the widgets, so that Chrome compiles their libraries once.
func checkBundle(t *testing.T, h *rig.Home, origin, bundle string) {
	s := h.Start("")
	s.Exec(prelude)
	for _, c := range checks {
		if c.bundle != bundle {
			continue
		}
		t.Run(c.widget, func(t *testing.T) {
			result := s.Try(fmt.Sprintf("show('%s/%s.html?%s')\n%s\nexpect(%s)", origin, c.bundle, c.widget, c.call, c.want))
			if result.Exit != 0 {
				t.Errorf("%s\n%s%s", c.call, result.Stdout, result.Stderr)
			}
			if h.Mode.Is(rig.Headless) && s.CompareNames(t) == 0 {
				t.Error("no name was compared")
			}
		})
	}
}
