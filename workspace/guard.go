package workspace

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Scope is what one session may reach.
type Scope struct {
	// OwnsTarget knows the session's tabs, frames and workers.
	OwnsTarget func(targetID string) bool
	// OwnsChannel knows the CDP sessions that are attached to those.
	OwnsChannel func(cdpSessionID string) bool
	// OwnsContext knows the cookie jars that the session's tabs are in. If it is nil, a call may name none.
	OwnsContext func(browserContextID string) bool
	// CheckURL refuses a document that the session may not load.
	CheckURL func(url string) error
	// Hosts, unless empty, are the only sites whose cookies and storage a call may reach.
	Hosts Hosts
	// Gated is set if the session's writes may be held or refused.
	Gated bool
	// CheckPath is set for a confined client. It resolves a local file, or refuses it.
	CheckPath func(path string) (string, error)
	// CheckClose, if set, refuses a tab that must stay open. "" is the tab that the call is sent to.
	CheckClose func(targetID string) error
}

type params map[string]json.RawMessage

func (p params) text(key string) (value string) {
	_ = json.Unmarshal(p[key], &value) // any other type reads as ""
	return value
}

// maxWrapping bounds how far Target.sendMessageToTarget is unwrapped to word its refusal.
const maxWrapping = 8

// Check is the one guard on CDP calls. Channel is the CDP session that the
// call names, if any. It returns the params to send, encoded afresh so that
// Chrome cannot read them differently.
func (s Scope) Check(channel, method string, raw json.RawMessage) (json.RawMessage, error) {
	if method == "Target.createTarget" {
		return nil, useNewTab()
	}
	domain, name, _ := strings.Cut(method, ".")
	if !isWord(domain) || !isWord(name) {
		return nil, fault.New(fault.InvalidArgument, "%.80q is not a CDP method", method).Then("write it as Domain.method")
	}
	var given params
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, fault.New(fault.InvalidArgument, "the params of %s must be an object", method)
	}
	if method == "Target.sendMessageToTarget" && wrapsCreateTarget(given) {
		return nil, useNewTab()
	}
	if err := s.checkOwner(channel, domain, given); err != nil {
		return nil, err
	}
	if err := checkReach(domain, method, given); err != nil {
		return nil, err
	}
	if err := s.checkClose(method, given); err != nil {
		return nil, err
	}
	if err := s.checkContext(given); err != nil {
		return nil, err
	}
	if err := s.checkDestination(method, given); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkSiteData(domain, method, given), checkClipboard(method, given), s.checkGate(domain, method, given)); err != nil {
		return nil, err
	}
	if s.CheckPath != nil {
		if err := s.confine(domain, method, given); err != nil {
			return nil, err
		}
	}
	if given == nil {
		given = params{}
	}
	return json.Marshal(given)
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(char rune) bool {
		return (char < 'a' || char > 'z') && (char < 'A' || char > 'Z') && (char < '0' || char > '9')
	})
}

func useNewTab() error {
	return fault.New(fault.UseNewTab, "Target.createTarget would open a tab that nobody owns").Then("use new_tab() instead")
}

func wrapsCreateTarget(outer params) bool {
	for range maxWrapping {
		var inner struct {
			Method string
			Params params
		}
		_ = json.Unmarshal([]byte(outer.text("message")), &inner) // the wrapper is refused whatever it holds
		if inner.Method != "Target.sendMessageToTarget" {
			return inner.Method == "Target.createTarget"
		}
		outer = inner.Params
	}
	return false
}

// NotOwner is the refusal of a target or CDP session that is someone else's.
// It reads the same whether or not the id exists.
func NotOwner(id string) error {
	return fault.New(fault.NotOwner, "%.80q is not one of this session's tabs", id).Then("pick one from list_tabs()")
}

func (s Scope) checkOwner(channel, domain string, given params) error {
	if channel != "" && !s.OwnsChannel(channel) {
		return NotOwner(channel)
	}
	if _, named := given["targetId"]; named && !s.OwnsTarget(given.text("targetId")) {
		return NotOwner(given.text("targetId"))
	}
	if _, named := given["sessionId"]; named && domain == "Target" && !s.OwnsChannel(given.text("sessionId")) {
		return NotOwner(given.text("sessionId"))
	}
	return nil
}

func (s Scope) checkClose(method string, given params) error {
	switch {
	case s.CheckClose == nil:
	case method == "Target.closeTarget":
		return s.CheckClose(given.text("targetId"))
	case method == "Page.close" || method == "Page.crash":
		return s.CheckClose("")
	}
	return nil
}

func (s Scope) checkContext(given params) error {
	id := given.text("browserContextId")
	if id == "" || s.OwnsContext != nil && s.OwnsContext(id) {
		return nil
	}
	return fault.New(fault.NotOwner, "%.80q is not this session's browser context", id).Then("leave out browserContextId")
}

func checkReach(domain, method string, given params) error {
	switch method {
	case "Target.getTargets", "Target.getTargetInfo", "Target.detachFromTarget", "Target.activateTarget",
		"Target.closeTarget", "Browser.getVersion":
		return nil
	case "Target.attachToTarget", "Target.setAutoAttach":
		if string(given["flatten"]) == "true" || method == "Target.setAutoAttach" && string(given["autoAttach"]) == "false" {
			return nil
		}
		return fault.New(fault.NotAllowed, "%s works only with flat sessions", method).Then("pass flatten=True")
	case "Network.clearBrowserCookies", "Network.clearBrowserCache", "Storage.clearCookies", "Storage.clearTrustTokens",
		"Page.setDownloadBehavior", "Security.setIgnoreCertificateErrors", "ServiceWorker.stopAllWorkers",
		"Memory.simulatePressureNotification", "Memory.setPressureNotificationsSuppressed", "Storage.runBounceTrackingMitigations",
		"Emulation.addScreen", "Emulation.removeScreen", "Emulation.updateScreen", "Emulation.setPrimaryScreen":
		return wholeBrowser(method)
	case "Storage.clearDataForOrigin":
		if !strings.Contains(given.text("origin"), "://") {
			return wholeBrowser(method)
		}
	case "Storage.clearDataForStorageKey":
		if !strings.Contains(given.text("storageKey"), "://") {
			return wholeBrowser(method)
		}
	}
	switch domain {
	case "Target", "Browser", "Extensions", "SystemInfo", "Tethering", "Tracing", "PWA", "Cast", "BluetoothEmulation", "Webhelm":
		return wholeBrowser(method)
	}
	return nil
}

func wholeBrowser(method string) error {
	return fault.New(fault.NotAllowed, "%s acts on the whole browser, which others share", method).
		Then("use calls that act on your own tab")
}

// CheckBrowserURL refuses the chrome: addresses that end or crash the whole browser.
func CheckBrowserURL(url string) error {
	scheme, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(url)), ":")
	if scheme != "chrome" && scheme != "about" && scheme != "edge" && scheme != "brave" {
		return nil
	}
	for _, harmful := range []string{"quit", "restart", "induce", "crash/browser", "uithreadhang", "delayeduithreadhang", "gpu", "inspect"} {
		if page := strings.TrimLeft(rest, `/\`); strings.HasPrefix(page, harmful) && strings.Trim(page, "/") != "gpu" {
			return wholeBrowser(url)
		}
	}
	return nil
}

func (s Scope) checkDestination(method string, given params) error {
	switch url := given.text("url"); method {
	case "Page.navigate", "Network.loadNetworkResource", "Fetch.continueRequest", "Network.continueInterceptedRequest":
		if url == "" {
			return nil
		}
		if err := CheckBrowserURL(url); err != nil {
			return err
		}
		return s.CheckURL(url)
	}
	return nil
}

// confine keeps a client that has no shell away from other sites' cookies and from local files.
func (s Scope) confine(domain, method string, given params) error {
	switch method {
	case "Network.getAllCookies", "Storage.getCookies":
		return fault.New(fault.NotAllowed, "%s reads the cookies of the whole browser", method).
			Then("use Network.getCookies for the page's own")
	case "Network.getCookies":
		var urls []string
		_ = json.Unmarshal(given["urls"], &urls) // Chrome refuses any other type
		for _, url := range urls {
			if err := s.CheckURL(url); err != nil {
				return err
			}
		}
	case "Target.setAutoAttach":
		// A tab's shared and service workers also serve other sessions, and attaching can pause them.
		delete(given, "filter")
		if string(given["autoAttach"]) == "true" {
			given["filter"] = json.RawMessage(`[{"type":"iframe"},{"type":"worker"}]`)
		}
	case "DOM.getFileInfo":
		return fault.New(fault.NotAllowed, "%s reveals local paths", method)
	case "DOM.setFileInputFiles":
		return s.confineFiles(given)
	case "Input.dispatchDragEvent":
		var data params
		_ = json.Unmarshal(given["data"], &data) // Chrome refuses any other type
		err := s.confineFiles(data)
		given["data"], _ = json.Marshal(data)
		return err
	}
	if domain == "FileSystem" {
		return wholeBrowser(method)
	}
	return nil
}

func (s Scope) confineFiles(holder params) (err error) {
	if holder["files"] == nil {
		return nil
	}
	var files []string
	if json.Unmarshal(holder["files"], &files) != nil {
		return fault.New(fault.InvalidArgument, "files must be a list of paths")
	}
	for i, file := range files {
		files[i], err = s.CheckPath(file)
		if err != nil {
			return err
		}
	}
	holder["files"], err = json.Marshal(files)
	return err
}
