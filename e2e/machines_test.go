package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestNamesOutsideASCIIWithNoLocale(t *testing.T) {
	t.Parallel()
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

// useScript makes a shell script the managed browser.
func useScript(t *testing.T, h *rig.Home, script string) {
	path := filepath.Join(h.Work, "browser")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("WEBHELM_CHROME", path)
}

func TestTheBrowserMakesNoRequestsOfItsOwn(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var hosts []string
	proxy := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		hosts = append(hosts, r.URL.Hostname())
		_, _ = w.Write([]byte(`<!doctype html><form><input name=name autocomplete=name><input name=email><input type=password><button>Go</button></form>`))
	}))
	h := rig.NewHome(t, rig.Headed)
	useScript(t, h, fmt.Sprintf(`exec %q --proxy-server=%s "$@"`, rig.Chromium(t), proxy))
	s := h.Start("http://site.test/")
	s.Expect(`fill_input('[name=name]', 'Ada'); fill_input('[type=password]', 'secret'); click('button'); 'name=Ada' in page_info()['url']`, "true")
	h.Must("daemon", "stop", "--browser")

	mu.Lock()
	defer mu.Unlock()
	// The docs name the one that no switch stops.
	if own := slices.DeleteFunc(hosts, func(host string) bool { return host == "site.test" || host == "accounts.google.com" }); len(own) > 0 {
		t.Errorf("it asked for %q", own)
	}
}

func TestDoctorRecognisesAPolicyAgainstDebugging(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	useScript(t, h, "echo 'DevTools remote debugging is disallowed by the system admin.' >&2; exec sleep 600")
	if result := h.Run("doctor"); result.Exit == 0 || !strings.Contains(result.Stdout, "refuses to be debugged") || !strings.Contains(result.Stdout, "RemoteDebuggingAllowed") {
		t.Errorf("got %+v", result)
	}
}
