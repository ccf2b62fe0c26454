//go:build !windows

package installer

import (
	"encoding/xml"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestAutostartIsWrittenAndRemoved(t *testing.T) {
	in, _ := newInstallation(t)
	t.Setenv("XDG_CURRENT_DESKTOP", "GNOME")
	entry := install(t, in, Options{Autostart: true}).Autostart
	install(t, in, Options{})
	printed, err := exec.Command("/bin/sh", in.launcher(false), "status").Output()
	if err != nil || string(printed) != in.Home+"||status|" || !exists(entry) {
		t.Errorf("%s starts %q, %v", entry, printed, err)
	}
	removed, err := in.Uninstall("")
	if err != nil || !slices.Contains(removed, entry) || exists(entry) {
		t.Errorf("removed %q, %v", removed, err)
	}
}

func TestAutostartQuotesForEachSystem(t *testing.T) {
	in, home := newInstallation(t)
	t.Setenv("APPDATA", "")
	for _, tc := range []struct {
		system  string
		systemd bool
		want    string
	}{
		{"linux", true, `/it's \"my\" $$HOME é/state/native-host/webhelm-host" status`},
		{"linux", false, `/it's \\"my\\" \\$HOME é/state/native-host/webhelm-host" status`},
		{"darwin", false, `/it&#39;s &#34;my&#34; $HOME é/state/native-host/webhelm-host</string><string>status`},
		{"windows", false, "/bin/webhelm\" status >nul\r\n"},
	} {
		user := account{system: tc.system, home: home}
		_, err := in.enableAutostart(user, tc.systemd)
		must(t, err)
		for _, file := range in.startupFiles(user, tc.systemd) {
			content, _ := os.ReadFile(file.path)
			if !strings.Contains(string(content), tc.want) || tc.system == "darwin" && xml.Unmarshal(content, &struct{}{}) != nil {
				t.Errorf("%s holds:\n%s", file.path, content)
			}
		}
		if removed, err := in.disableAutostart(user); err != nil || len(removed) != len(in.startupFiles(user, tc.systemd)) {
			t.Errorf("%s: removed %q, %v", tc.system, removed, err)
		}
	}
}
