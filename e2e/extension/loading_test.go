package extension

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// deskWithChrome has a managed Chromium that ignores --load-extension, as branded Chrome does.
func deskWithChrome(t *testing.T, extraFlag string) *desk {
	d := &desk{Home: rig.NewHome(t, rig.Headless), site: rig.Serve(t, http.HandlerFunc(servePage))}
	wrapper := filepath.Join(d.Work, "chrome")
	script := fmt.Sprintf(`#!/bin/sh
for flag; do shift; case $flag in --load-extension=*) ;; *) set -- "$@" "$flag";; esac; done
exec %q %s "$@"
`, rig.Chromium(t), extraFlag)
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	d.Setenv("WEBHELM_CHROME", wrapper)
	return d
}

func TestTheExtensionLoadsWhereTheFlagIsIgnored(t *testing.T) {
	d := deskWithChrome(t, "")
	for range 2 { // loading through DevTools lasts only until the browser quits
		s := d.Start(d.site + "/a")
		if !s.WorkspaceSupported || s.Warning != "" {
			t.Fatalf("got %+v", s.Started)
		}
		d.browser = rig.DialDevTools(t, d.Status().Browser.Endpoint)
		d.sees(t, groups, "Harness: a")
		if doctor := d.Must("doctor"); !strings.Contains(doctor, "ok    extension") {
			t.Errorf("doctor says:\n%s", doctor)
		}
		failsWith(t, s.Try(`request_human("Anyone?")`), "unsupported", "nobody to ask") // it is headless
		d.Must("daemon", "stop", "--browser")
	}
}

func TestSessionsWorkWithoutTheExtension(t *testing.T) {
	d := deskWithChrome(t, "--disable-extensions")
	s := d.Start(d.site + "/a")
	if s.WorkspaceSupported || s.Warning == "" || d.Status().Extension.Connected {
		t.Errorf("got %+v", s.Started)
	}
	s.Expect(`click("#count"); get_text("#count")`, "1")
	if doctor := d.Must("doctor"); !strings.Contains(doctor, "warn  extension") {
		t.Errorf("doctor says:\n%s", doctor)
	}
}
