//go:build wine

// Package windows_test runs the Windows build under Wine, with a Windows Python and Node.
package windows_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/installer"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	binary = `C:\Program Files\webhelm\webhelm.exe`
	// The state folder is in here. Its name has what cmd.exe would take for syntax.
	appData = `C:\users\R&D (100%)`
)

// machine is a home whose commands run in a Wine prefix of its own.
type machine struct {
	*rig.Home
	drive string
}

func newMachine(t *testing.T) machine {
	tools := filepath.Join(rig.Root(), ".tools", "windows")
	if _, err := os.Stat(filepath.Join(tools, "python.exe")); err != nil {
		t.Fatalf("%v; run: make test-windows", err)
	}
	h := rig.NewHome(t, rig.Headed)
	prefix := filepath.Join(h.Work, "wine")
	m := machine{h, filepath.Join(prefix, "drive_c")}
	for key, value := range map[string]string{
		"WINEPREFIX": prefix, "WINEDEBUG": "-all", "WINEPATH": onZ(tools), "LC_ALL": "C.UTF-8",
		"WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winex11.drv=",
		"WEBHELM_HOME":     "", "WEBHELM_CHROME": "", "WEBHELM_PYTHON": "",
	} {
		h.Setenv(key, value)
	}
	h.OnClose(func() {
		rig.Finish(m.command("wineserver", "--kill"))
		rig.Finish(m.command("wineserver", "--wait"))
	})
	m.must(m.command("mkdir", prefix))
	m.must(m.command("wineserver", "--persistent")) // otherwise Wine shuts down between two commands
	m.must(m.command("wine", "winecfg", "-v", "win10"))
	m.must(m.command("wine", "reg", "add", `HKCU\Volatile Environment`, "/v", "LOCALAPPDATA", "/d", appData, "/f"))

	m.must(exec.Command("x86_64-w64-mingw32-gcc", "-shared", "-Wl,--image-base=0x190000000,--disable-dynamicbase",
		"-o", m.path(`C:\windows\system32\bcryptprimitives.dll`), "testdata/bcryptprimitives.c", "-lntdll"))
	m.build(binary, "../../cmd/webhelm")
	m.build(`C:\Program Files\Google\Chrome\Application\chrome.exe`,
		"-ldflags", "-X main.launcher="+rig.Serve(t, http.HandlerFunc(m.runChromium)), "./testdata/chrome")
	h.Program = m.script("webhelm", `exec wine '`+binary+`' "$@"`)
	t.Cleanup(func() { h.Run("daemon", "stop", "--browser") }) // the server above waits for its browser
	return m
}

func (m machine) in(t *testing.T) machine { return machine{m.For(t), m.drive} }

// path is where Linux has a file of drive C.
func (m machine) path(windows string) string {
	return m.drive + strings.ReplaceAll(strings.TrimPrefix(windows, "C:"), `\`, "/")
}

// onZ is where Windows has a file of Linux's.
func onZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func (m machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.Work, m.Env(), strings.NewReader("")
	return cmd
}

func (m machine) must(cmd *exec.Cmd) string {
	m.T.Helper()
	result := rig.Finish(cmd)
	if result.Exit != 0 {
		m.T.Fatalf("%s: exit %d\n%s%s", cmd, result.Exit, result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}

func (m machine) build(program string, args ...string) {
	cmd := exec.Command("go", append([]string{"build", "-o", m.path(program)}, args...)...)
	cmd.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	m.must(cmd)
}

func (m machine) script(name, line string) string {
	path := filepath.Join(m.Work, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+line+"\n"), 0o700); err != nil {
		m.T.Error(err)
	}
	return path
}

func (m machine) python(args ...string) string {
	m.T.Helper()
	return m.must(m.command("wine", append([]string{"python.exe"}, args...)...))
}

// alive asks Windows, whose process ids are not Linux's.
func (m machine) alive(pid int) bool {
	m.T.Helper()
	const script = `from ctypes import windll; k = windll.kernel32; print(k.WaitForSingleObject(k.OpenProcess(0x100000, 0, %d), 0) == 258)`
	return m.python("-c", fmt.Sprintf(script, pid)) == "True"
}

func (m machine) kill(pid int) {
	m.T.Helper()
	m.python("-c", fmt.Sprintf("import os; os.kill(%d, 9)", pid))
	rig.Eventually(m.T, "the process has ended", func() bool { return !m.alive(pid) })
}

// registered returns the host manifest that the registry names for a browser, or "".
func (m machine) registered(vendor string) string {
	result := rig.Finish(m.command("wine", "reg", "query", `HKCU\Software\`+vendor+`\NativeMessagingHosts\com.webhelm.host`, "/ve"))
	_, manifest, _ := strings.Cut(result.Stdout, "REG_SZ")
	return strings.TrimSpace(manifest)
}

// bridge has the Chromium on profile do what Chrome does on Windows: start, through
// cmd.exe, the launcher that the registry leads to.
func (m machine) bridge(profile string) error {
	var manifest map[string]any
	content, err := os.ReadFile(m.path(m.registered(`Google\Chrome`)))
	if err == nil {
		err = json.Unmarshal(content, &manifest)
	}
	if err != nil {
		return err
	}
	host, _ := filepath.Abs("testdata/native_host.py")
	manifest["path"] = m.script("host", fmt.Sprintf(`exec wine python.exe '%s' '%s' "$1"`, onZ(host), manifest["path"]))
	content, _ = json.Marshal(manifest)
	folder := filepath.Join(profile, "NativeMessagingHosts")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "com.webhelm.host.json"), content, 0o600)
}

// runChromium serves the stand-in for chrome.exe. The browser ends if that is killed.
func (m machine) runChromium(w http.ResponseWriter, r *http.Request) {
	managed := r.FormValue("managed")
	args := append([]string{"--password-store=basic"}, r.Form["arg"]...)
	for i, arg := range args {
		if flag, path, _ := strings.Cut(arg, "="); strings.HasPrefix(path, `C:\`) {
			args[i] = flag + "=" + m.path(path)
		}
		if profile, found := strings.CutPrefix(args[i], "--user-data-dir="); found {
			if err := m.bridge(profile); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
		}
	}
	cmd := m.Chromium(args...)
	cmd.Env = append(cmd.Env, installer.ManagedHomeVariable+"="+managed)
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	socket, err := conn.(*net.TCPConn).File()
	if err != nil {
		return
	}
	defer socket.Close()
	fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: pipe\r\n\r\n")
	_ = syscall.SetNonblock(int(socket.Fd()), false)
	cmd.ExtraFiles = []*os.File{socket, socket}
	_ = cmd.Run() // the daemon reports a browser that does not start
}
