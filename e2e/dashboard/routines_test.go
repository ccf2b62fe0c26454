package dashboard

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

var routinePictures = flag.String("routine-pictures", "", "write the list of routines, light and dark, to this folder")

func TestRoutinesAreListedAndRun(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	site := rig.Serve(t, http.HandlerFunc(serveSite))
	for name, text := range map[string]string{
		"paint": "routine: 1\nabout: Presses a <b>button</b> of the colour page\nsite: " + site + `
params: {label: {example: Paint}, page: {default: colour}}
steps: [{goto_url: "/{{page}}"}, {click: 'text="{{label}}"', timeout: 1}]`,
		"broken": "routine: 1\nsteps: 7",
	} {
		path := filepath.Join(h.Dir, "routines", name+".yaml")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	h.Must("routine", "schedule", "paint", "--cron", "0 8 29 2 *", "--arg", "label=Paint")
	viewer := openDashboard(t, h)
	viewer.Exec(`reads("Presses a <b>button</b>"); reads("it has no list of steps"); reads("0 8 29 2 *")
for label, outcome in ("Paint", "done"), ("<i>Varnish", "failed"):
    fill_input('input[name=label]', label); press("Run paint")
    has(f'.runs [data-outcome={outcome}]'); has('.routine button.primary:enabled')
reads("label: <i>Varnish"); reads("step 2")`)
	for _, scheme := range []string{"light", "dark"} {
		if *routinePictures != "" {
			viewer.Exec(fmt.Sprintf(`cdp("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": %q}]); capture_screenshot(%q)`,
				scheme, filepath.Join(*routinePictures, scheme+".png")))
		}
	}
	viewer.Exec(`press("Remove the schedule 0 8 29 2 *"); until("!document.querySelector('.schedules li')")`)
	var left struct{ Schedules []any }
	if h.JSON(&left, "routine", "schedules"); len(left.Schedules) > 0 {
		t.Errorf("%v is left", left.Schedules)
	}
}
