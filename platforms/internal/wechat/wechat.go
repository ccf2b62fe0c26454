// Package wechat drives WeChat Channels' web console. What it assumes of the
// site's markup is in markup.js.
package wechat

import (
	_ "embed"
	"net/url"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

var (
	//go:embed manifest.yaml
	manifest string
	//go:embed inpage.bundle.js
	inpageBundle string
)

const (
	managerPath = "/platform/post"
	editorPath  = "/platform/post/create"
)

// Adapter describes the platform.
func Adapter() site.Adapter {
	return site.Adapter{
		Manifest: manifest,
		Actions:  map[string]site.Action{"post": post, "manage": manage},
		Home: func(request site.Request) (string, error) {
			origin, err := originOf(request)
			return origin + managerPath, err
		},
	}
}

func originOf(request site.Request) (string, error) {
	return site.Origin(request, "WEBHELM_WECHAT_URL", "https://channels.weixin.qq.com")
}

// tab is a tab on the site.
type tab struct {
	*site.Tab
	origin string
}

func newTab(visit site.Visit, origin string) tab {
	return tab{site.NewTab(visit, inpageBundle), origin}
}

func checkLogin(address string) error {
	if strings.Contains(address, "login") {
		return fault.New(fault.AuthenticationRequired, "WeChat Channels asks for a login").
			Then("scan its QR code in this browser, then run the action again")
	}
	return nil
}

func isManager(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.HasPrefix(parsed.Path, managerPath) && !strings.HasPrefix(parsed.Path, editorPath)
}
