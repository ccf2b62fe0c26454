//go:build gitea

package apps

import (
	"fmt"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Gitea signs a new user in. The shared jar's cookies need an expiry to outlast Chrome, so ada asks to be remembered.
const (
	giteaRegister = `
fill_input('#user_name', NAME); fill_input('#email', NAME + '@example.test')
fill_input('#password', 'made-up-phrase'); fill_input('#retype', 'made-up-phrase'); press_key('Enter', timeout=30)`
	giteaSignIn = `
fill_input('#user_name', 'ada'); fill_input('#password', 'made-up-phrase'); set_checked('[name=remember]', True)
click('#password'); press_key('Enter', timeout=30)`
	giteaUser = `goto_url(ORIGIN + '/user/settings'); js('document.querySelector("input[name=name]")?.value ?? location.pathname')`
)

func TestGiteaSeesThreeUsersAtOnce(t *testing.T) {
	t.Parallel()
	origin, _ := startGitea(t)
	h := rig.NewHome(t, rig.Headless)
	startAll := func(sharedPath, path string) map[string]*rig.Session {
		return map[string]*rig.Session{
			"ada":   h.Start(origin + sharedPath),
			"grace": h.Start(origin+path, "--identity", "first"),
			"edith": h.Start(origin+path, "--identity", "second"),
		}
	}
	expectUsers := func(sessions map[string]*rig.Session) {
		for user, s := range sessions {
			s.Expect(fmt.Sprintf("ORIGIN = %q\n%s", origin, giteaUser), user)
		}
	}
	sessions := startAll("/user/login", "/user/sign_up")
	for user, s := range sessions {
		script := giteaRegister
		if user == "ada" {
			script = giteaSignIn
		}
		s.Exec(fmt.Sprintf("NAME = %q%s\nwait_for_url(%q, timeout=60)", user, script, origin+"/"))
	}
	expectUsers(sessions)
	before := h.Status().Browser.PID
	h.Must("daemon", "stop", "--browser")
	if rig.Alive(before) {
		t.Fatal("Chrome still runs")
	}
	expectUsers(startAll("/", "/"))
}
