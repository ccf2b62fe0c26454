package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// WithDesktop returns a mode whose display has a window manager, so that windows take the keyboard as on a desktop.
func WithDesktop(mode Mode) Mode {
	prepare := mode.Prepare
	mode.Prepare = func(h *Home) {
		h.launch("openbox")
		Eventually(h.T, "the window manager runs", func() bool {
			return strings.Contains(h.onDisplay("xprop", "-root", "_NET_SUPPORTING_WM_CHECK").Stdout, "window id")
		})
		if prepare != nil {
			prepare(h)
		}
	}
	return mode
}

func (h *Home) displayCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = h.Env()
	return cmd
}

func (h *Home) onDisplay(program string, args ...string) Result {
	return Finish(h.displayCommand(program, args...))
}

// launch starts a program on the display, which ends with the home.
func (h *Home) launch(program string, args ...string) {
	h.T.Helper()
	cmd := h.displayCommand(program, args...)
	if err := cmd.Start(); err != nil {
		h.T.Fatalf("%v; run: scripts/setup test", err)
	}
	h.OnClose(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// Window is one on the display of a home WithDesktop.
type Window struct {
	home *Home
	id   string
}

// Window waits for a window whose title starts with title.
func (h *Home) Window(title string) Window {
	h.T.Helper()
	w := Window{home: h}
	Eventually(h.T, "a window is titled "+title, func() bool {
		w.id, _, _ = strings.Cut(h.onDisplay("xdotool", "search", "--name", "^"+title).Stdout, "\n")
		return w.id != ""
	})
	return w
}

// OpenTerminal starts another application, and returns its window and what reads all that was typed into it.
func (h *Home) OpenTerminal() (window Window, typed func() string) {
	h.T.Helper()
	path := filepath.Join(h.base, "typed")
	h.launch("xterm", "-T", "terminal", "-e", "sh", "-c", `stty -icanon; exec cat > "$0"`, path)
	Eventually(h.T, "the terminal reads keys", func() bool { _, err := os.Stat(path); return err == nil })
	return h.Window("terminal"), func() string {
		content, _ := os.ReadFile(path)
		return string(content)
	}
}

// Activate gives the window the keyboard.
func (w Window) Activate(t testing.TB) {
	t.Helper()
	Eventually(t, "the window has the keyboard", func() bool {
		w.home.onDisplay("xdotool", "windowactivate", w.id)
		return w.Active()
	})
}

// Active reports whether the window has the keyboard.
func (w Window) Active() bool {
	return strings.TrimSpace(w.home.onDisplay("xdotool", "getactivewindow").Stdout) == w.id
}

// Minimize does what the window's own button does.
func (w Window) Minimize(t testing.TB) {
	t.Helper()
	w.home.onDisplay("xdotool", "windowminimize", w.id)
	Eventually(t, "the window is minimised", w.Minimized)
}

// Minimized asks the window manager.
func (w Window) Minimized() bool {
	return strings.Contains(w.home.onDisplay("xprop", "-id", w.id, "WM_STATE").Stdout, "Iconic")
}

// TypeDuring presses real keys, some 50 a second, for as long as work runs, and returns them.
func (h *Home) TypeDuring(work func()) (typed string) {
	const keys = "abcdefghijklmnopqrstuvwxyz"
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			h.onDisplay("xdotool", "type", "--delay", "40", keys)
			typed += keys
			select {
			case <-done:
				return
			default:
			}
		}
	}()
	defer func() {
		close(done)
		<-stopped
	}()
	work()
	return
}

// PressKey presses a real key, named as X11 names it.
func (h *Home) PressKey(key string) { h.onDisplay("xdotool", "key", key) }

// ParkPointer moves the real pointer to the screen's far corner, where it raises no tooltip.
func (h *Home) ParkPointer() { h.onDisplay("xdotool", "mousemove", "1399", "999") }
