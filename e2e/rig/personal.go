package rig

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/client"
)

// Personal stands for the person's own Chrome: a browser that webhelm did not
// launch, with no debugging port, in which the person has allowed agents.
var Personal = personalMode("personal", "Freely")

// PersonalAsking is Personal as it is when first switched on: it asks before every write.
var PersonalAsking = personalMode("personal-asking", "")

func personalMode(name, writes string) Mode {
	return Mode{Name: name, Display: true, Prepare: func(h *Home) {
		h.Personal = h.LaunchPersonal(h.Status().Extension.Path)
		h.Personal.Install(h)
		h.Personal.SwitchOn(h, writes)
		h.StartFlags = []string{"--browser", "personal"}
	}}
}

// PersonalBrowser is a Chromium with a profile of its own, which the test reaches through a pipe.
type PersonalBrowser struct {
	*DevTools
	// Key is its value for --browser, once Allow has run.
	Key string
	// Profile is its user data folder.
	Profile string

	extensionDir string
	process      *os.Process
	exited       chan struct{}
}

// LaunchPersonal starts a browser as a desktop would, with none of webhelm's variables. It ends with the home.
func (h *Home) LaunchPersonal(extensionDir string) *PersonalBrowser {
	h.T.Helper()
	b := &PersonalBrowser{extensionDir: extensionDir}
	b.Profile, _ = os.MkdirTemp(h.base, "personal")
	b.launch(h, "about:blank")
	h.OnClose(b.Quit)
	return b
}

// Restart quits the browser, and starts it again with its last session restored. It returns once agents can use it.
func (b *PersonalBrowser) Restart(h *Home) {
	h.T.Helper()
	b.Quit()
	Eventually(h.T, "the daemon knows that the browser has quit", func() bool { return !b.allowsAgents(h) })
	b.launch(h, "--restore-last-session")
	Eventually(h.T, "the browser has connected again", func() bool { return b.allowsAgents(h) })
}

// allowsAgents reports whether the daemon has the browser connected, with its switch on.
func (b *PersonalBrowser) allowsAgents(h *Home) bool {
	return slices.ContainsFunc(h.Status().PersonalBrowsers, func(listed client.PersonalBrowser) bool {
		return listed.Browser == b.Key && listed.Allowed
	})
}

func (b *PersonalBrowser) launch(h *Home, opening string) {
	h.T.Helper()
	b.exited = make(chan struct{})
	cmd := h.Chromium("--user-data-dir="+b.Profile, "--load-extension="+b.extensionDir, "--remote-debugging-pipe",
		"--password-store=basic", "--window-size=1280,900", "--window-position=0,0", opening)
	// Linux shares the cores among sessions. In the tests' own, this browser would starve beside the managed ones.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = slices.DeleteFunc(h.Env(), func(entry string) bool { return entry == "WEBHELM_HOME="+h.Dir })
	theirInput, commands, _ := os.Pipe()
	replies, theirOutput, _ := os.Pipe()
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	if err := cmd.Start(); err != nil {
		h.T.Fatal(err)
	}
	theirInput.Close()
	theirOutput.Close()
	b.process = cmd.Process
	go func() {
		_ = cmd.Wait()
		commands.Close()
		replies.Close()
		close(b.exited)
	}()
	reader := bufio.NewReader(replies)
	b.DevTools = newDevTools(
		func(message []byte) error { _, err := commands.Write(append(message, 0)); return err },
		func() ([]byte, error) {
			message, err := reader.ReadBytes(0)
			return message[:max(len(message)-1, 0)], err
		},
	)
}

// Install runs `webhelm install` for the browser's profile.
func (b *PersonalBrowser) Install(h *Home) {
	h.T.Helper()
	// From a link of its own, so that the legacy name is made beside that, and not beside the binary that tests share.
	own := filepath.Join(h.base, "webhelm")
	_ = os.Remove(own)
	_ = os.Link(h.Program, own)
	install := h.Command("install", "--user-data-dir", b.Profile)
	install.Path = own
	if result := Finish(install); result.Exit != 0 {
		h.T.Fatalf("install: %+v", result)
	}
}

// Allow lets agents work freely, through the real popup.
func (b *PersonalBrowser) Allow(h *Home) {
	h.T.Helper()
	b.SwitchOn(h, "Freely")
}

// SwitchOn turns on the switch in the real popup. Writes is the label of the choice for sites with no rule, or "" for none.
func (b *PersonalBrowser) SwitchOn(h *Home, writes string) {
	h.T.Helper()
	popup := b.OpenPopup(h.T)
	defer popup.Close()
	popup.Shows("Connected")
	b.Key = popup.Eval(`document.querySelector('#profile-name').textContent`)
	// First, so that a daemon which knows of the switch knows of this too. An earlier release has no such choice.
	if writes != "" && popup.Eval(`Boolean(document.querySelector('#writes'))`) == "true" {
		popup.Press("writes", writes)
		popup.Chosen("writes", writes)
	}
	popup.Press("", "Allow agents in this browser")
	Eventually(h.T, "the daemon knows of the switch", func() bool { return b.allowsAgents(h) })
}

// CancelDebugging closes Chrome's debugging bar, which is its Cancel, and waits until the sessions have stopped.
// The bar is Chrome's own, so only a real pointer reaches it.
func (b *PersonalBrowser) CancelDebugging(h *Home) {
	h.T.Helper()
	at := strings.Fields(b.InWorker(h.T, `(({ left, top, width }) => (left + width - 32) + ' ' + (top + 115))(await chrome.windows.getLastFocused())`))
	Eventually(h.T, "the sessions have stopped", func() bool {
		h.onDisplay("xdotool", "mousemove", at[0], at[1], "click", "1")
		var list struct{ Sessions []any }
		h.JSON(&list, "session", "list")
		return len(list.Sessions) == 0
	})
}

// TurnOnDeveloperMode does what everyone who loads an unpacked extension by hand has done.
func (b *PersonalBrowser) TurnOnDeveloperMode(t testing.TB) {
	t.Helper()
	var page struct{ TargetID string }
	err := b.Call("", "Target.createTarget", map[string]any{"url": "chrome://extensions/"}, &page)
	if err == nil {
		session := b.attach(t, "chrome://extensions/", "chrome.developerPrivate.getProfileConfiguration()")
		_, err = b.evaluate(session, "chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })")
	}
	if err == nil {
		err = b.Call("", "Target.closeTarget", map[string]any{"targetId": page.TargetID}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Quit returns once the browser has exited.
func (b *PersonalBrowser) Quit() {
	defer time.AfterFunc(Patience/4, func() { _ = b.process.Kill() }).Stop()
	_ = b.Call("", "Browser.close", nil, nil) // it may hang up before it answers
	<-b.exited
}
