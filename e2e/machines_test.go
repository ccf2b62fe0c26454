package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestNamesOutsideASCIIWithNoLocale(t *testing.T) {
	h := rig.NewHome(t, rig.Headless)
	h.Setenv("LANG", "C")
	h.Setenv("LC_ALL", "C")
	if err := os.WriteFile(filepath.Join(h.Work, "résumé.txt"), []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := h.Start(rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/file" {
			w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''r%C3%A9sum%C3%A9.csv")
		}
		_, _ = w.Write([]byte(`<!doctype html><a href=/file>Get</a><input type=file id=f>`))
	})))
	s.Expect(`upload_file('#f', 'résumé.txt'); js('f.files[0].text()')`, "hello")
	s.Expect(`click('a'); wait_for_download()['filename']`, "résumé.csv")
}
