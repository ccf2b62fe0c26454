package rig

import (
	"os"
	"path/filepath"
	"strings"
)

// Remote is a Chromium that someone else started, reached over its debugging port.
var Remote = Mode{Name: "remote", Prepare: func(h *Home) { h.Setenv("BU_CDP_URL", h.StartPlainChrome()) }}

// StartPlainChrome starts a Chromium as someone else would, and returns its http:// endpoint.
func (h *Home) StartPlainChrome() string {
	profile := filepath.Join(h.Work, "plain-profile")
	cmd := h.Chromium("--headless=new", "--remote-debugging-port=0", "--user-data-dir="+profile, "about:blank")
	if err := cmd.Start(); err != nil {
		h.T.Fatal(err)
	}
	h.OnClose(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	var port string
	Eventually(h.T, "Chromium has opened its port", func() (whole bool) {
		announced, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, whole = strings.Cut(string(announced), "\n")
		return whole
	})
	return "http://127.0.0.1:" + port
}
