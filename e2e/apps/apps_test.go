// Package apps does real work in real applications, by snapshots and refs alone.
package apps

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// bundle builds an application from the libraries in node_modules, and returns its address.
func bundle(t *testing.T, entry string) string {
	dir := t.TempDir()
	esbuild := exec.Command(filepath.Join(rig.Root(), "node_modules", ".bin", "esbuild"), filepath.Join("testdata", entry),
		"--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl", "--outfile="+filepath.Join(dir, "app.js"))
	if said, err := esbuild.CombinedOutput(); err != nil {
		t.Fatalf("esbuild: %v\n%s", err, said)
	}
	const page = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="app.css"><div id="app"></div><script src="app.js"></script>`
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	return rig.Serve(t, rig.Files(dir)) + "/index.html"
}

func play(t *testing.T, url, script, want string) {
	rig.InModes(t, rig.HeadlessAnd(), func(t *testing.T, h *rig.Home) {
		s := h.Start(url)
		s.Expect(rig.Prelude+script, want)
		if h.Mode.Is(rig.Headless) {
			s.CompareNames(t)
		}
	})
}

func TestReact(t *testing.T) {
	t.Parallel()
	play(t, bundle(t, "react.jsx"), `
wait_for_text('Add')
fill_input(ref('Due'), '2031-08-19'); fill_input(ref('Effort'), '4'); select_option(ref('Size'), 'Large')
for title in ['Kettle', 'Radio', 'Lamp']:
    fill_input(ref('Title'), title); press_key('Enter')
set_checked(ref('Lamp'), True)
radio = ref('Remove', text=snapshot(find='in="Radio"'))
click(ref('Remove', text=snapshot(find='in="Kettle"'))); click(ref('Yes', text=snapshot(changes=True)))
print(code(click, radio), 'generic' in snapshot())
js('state.map(Object.values)')`,
		"stale_ref False\n"+`[["Radio","2031-08-19","Large","4",false],["Lamp","2031-08-19","Large","4",true]]`)
}

func TestProseMirror(t *testing.T) {
	t.Parallel()
	play(t, bundle(t, "prosemirror.js"), `
story = ref('Story')
fill_input(story, 'One <b>\nTwo é'); print(js('model()'))
fill_input(story, '!', clear_first=False); press_key('Enter'); type_text('Three'); press_key('Control+a'); press_key('Control+b'); print(js('[model(), isBold()]'))
fill_input(story, ''); js('model()')`,
		"['One <b>', 'Two é']\n[['One <b>', 'Two é!', 'Three'], True]\n[\"\"]")
}

func TestMonaco(t *testing.T) {
	t.Parallel()
	url := bundle(t, "monaco.js")
	for name, query := range map[string]string{"EditContext": "", "textarea": "?textarea"} {
		rig.Beside(t, name, func(t *testing.T) {
			play(t, url+query, `
wait_for_text('old1', timeout=60)
source, code_text = ref('Source'), 'function f(a) {\n  if (a) {\n    return "x";\n  }\n}'
fill_input(source, code_text, timeout=30); print(js('model()') == code_text)
fill_input(source, '\nf(1);', clear_first=False, timeout=30); type_text(' // done', timeout=30); print(js('model()').split('\n')[-1])
fill_input(source, '', timeout=30); [js('model()')]`, "True\nf(1); // done\n[\"\"]")
		})
	}
}
