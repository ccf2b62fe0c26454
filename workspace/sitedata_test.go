package workspace

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

func TestSiteDataAndTheClipboardAreGuarded(t *testing.T) {
	scope := Scope{Hosts: Hosts{"app.test:8080", "*.shop.test"}}
	for call, want := range map[string]fault.Code{
		`Network.setCookie {"domain":"app.test"}`:                                            "",
		`Network.setCookie {"domain":".eu.shop.test"}`:                                       "",
		`Network.setCookie {"domain":".shop.test"}`:                                          fault.HostNotAllowed,
		`Network.setCookie {"url":"http://app.test:8080/","domain":"bank.test"}`:             fault.HostNotAllowed,
		`Network.setCookies {"cookies":[]}`:                                                  "",
		`Network.setCookies {"cookies":[{"domain":"app.test"},{"url":"https://bank.test"}]}`: fault.HostNotAllowed,
		`Network.getCookies {}`:                                                              "",
		`Network.getAllCookies {"urls":["http://app.test:8080/"],"cookies":[]}`:              fault.NotAllowed,
		`Page.deleteCookie {"url":"https://bank.test"}`:                                      fault.HostNotAllowed,
		`Storage.clearDataForOrigin {"origin":"http://app.test:8080"}`:                       "",
		`Storage.clearDataForOrigin {"origin":"http://app.test:9090"}`:                       fault.HostNotAllowed,
		`Storage.clearDataForOrigin {"origin":"blob:https://bank.test/1"}`:                   fault.HostNotAllowed,
		`Storage.clearDataForStorageKey {"storageKey":""}`:                                   fault.NotAllowed,
		`Storage.deleteStorageBucket {"bucket":{"storageKey":"https://bank.test/"}}`:         fault.HostNotAllowed,
		`IndexedDB.enable {}`: "",
		`IndexedDB.requestData {"storageBucket":{"storageKey":"https://bank.test/"}}`: fault.HostNotAllowed,
		`CacheStorage.deleteCache {"cacheId":"https://eu.shop.test/|v1"}`:             "",
		`CacheStorage.deleteCache {"cacheId":"https://bank.test/|v1"}`:                fault.HostNotAllowed,
		`ServiceWorker.unregister {"scopeURL":"https://bank.test/"}`:                  fault.HostNotAllowed,
		`ServiceWorker.enable {}`: fault.NotAllowed,
		`Storage.setCookies {"browserContextId":"other","cookies":[{"domain":"app.test"}]}`:          fault.NotOwner,
		`Emulation.removeScreen {"screenId":"1"}`:                                                    fault.NotAllowed,
		`Input.dispatchKeyEvent {"type":"keyDown","windowsVirtualKeyCode":86}`:                       "",
		`Input.dispatchKeyEvent {"type":"keyDown","windowsVirtualKeyCode":45,"modifiers":8}`:         fault.NotAllowed,
		`Input.dispatchKeyEvent {"type":"rawKeyDown","commands":["selectAll"]}`:                      "",
		`Input.dispatchKeyEvent {"type":"rawKeyDown","commands":["selectAll","PasteAndMatchStyle"]}`: fault.NotAllowed,
	} {
		method, given, _ := strings.Cut(call, " ")
		if _, err := scope.Check("", method, json.RawMessage(given)); fault.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %q", call, err, want)
		}
	}
}
