package extension

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/installer"
)

// deskWithChrome has a managed Chromium that ignores --load-extension, as branded Chrome does.
func deskWithChrome(t *testing.T, extraFlag string) *desk {
	d := &desk{Home: rig.NewHome(t, rig.Headless), site: rig.Serve(t, http.HandlerFunc(servePage))}
	wrapper := filepath.Join(d.Work, "chrome")
	script := fmt.Sprintf(`#!/bin/sh
for flag; do shift; case $flag in --load-extension=*) ;; *) set -- "$@" "$flag";; esac; done
exec %q --remote-debugging-port=0 %s "$@"
`, rig.Chromium(t), extraFlag)
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	d.Setenv("WEBHELM_CHROME", wrapper)
	return d
}

func TestTheExtensionLoadsWhereTheFlagIsIgnored(t *testing.T) {
	t.Parallel()
	d := deskWithChrome(t, "")
	for range 2 { // loading through DevTools lasts only until the browser quits
		s := d.Start(d.site + "/a")
		if !s.WorkspaceSupported || s.Warning != "" {
			t.Fatalf("got %+v", s.Started)
		}
		d.browser = rig.DialDevTools(t, d.Endpoint())
		d.sees(t, groups, "Harness: a")
		if doctor := d.Must("doctor"); !strings.Contains(doctor, "ok    extension") {
			t.Errorf("doctor says:\n%s", doctor)
		}
		failsWith(t, s.Try(`request_human("Anyone?")`), "unsupported", "nobody to ask") // it is headless
		d.Must("daemon", "stop", "--browser")
	}
}

func TestSessionsWorkWithoutTheExtension(t *testing.T) {
	t.Parallel()
	d := deskWithChrome(t, "--disable-extensions")
	s := d.Start(d.site + "/a")
	if s.WorkspaceSupported || s.Warning == "" || d.Status().Extension.Connected {
		t.Errorf("got %+v", s.Started)
	}
	s.Expect(`click("#count"); get_text("#count")`, "1")
	if doctor := d.Must("doctor"); !strings.Contains(doctor, "warn  extension") || !strings.Contains(doctor, "/etc/chromium/policies") {
		t.Errorf("doctor says:\n%s", doctor)
	}
}

func TestBraveFindsTheHostInItsDefaultFolder(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	// Chromium is made to look where Brave does. Like Brave's own script, this one does not exec.
	wrapper := filepath.Join(h.Work, "brave-browser")
	script := fmt.Sprintf(`#!/bin/sh
rm -r NativeMessagingHosts
ln -s "$HOME/.config/BraveSoftware/Brave-Browser/NativeMessagingHosts" .
%q "$@" || true
`, rig.Chromium(t))
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("WEBHELM_CHROME", wrapper)
	if s := h.Start(""); !s.WorkspaceSupported || len(h.Status().PersonalBrowsers) > 0 {
		t.Errorf("got %+v and %+v", s.Started, h.Status())
	}
}

func TestABrowserOpenedFromTheManagedOneIsPersonal(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headed)
	h.Setenv(installer.ManagedHomeVariable, h.Dir)
	root := h.Status().Extension.Path
	h.LaunchPersonal(root).Install(h)
	rig.Eventually(t, "it connects as a personal browser", func() bool { return len(h.Status().PersonalBrowsers) == 1 })
}
