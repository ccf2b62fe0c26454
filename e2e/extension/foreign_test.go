package extension

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestPagesWorkWithAPasswordManagersFrame(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headed)
	personal := h.LaunchPersonal(h.Status().Extension.Path + "," + filepath.Join(rig.Root(), "e2e/extension/testdata/password-manager"))
	personal.Install(h)
	personal.Allow(h)
	h.StartFlags = []string{"--browser", "personal"}
	d := &desk{Home: h, browser: personal.DevTools, site: rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<title>%s</title><input id=user aria-label=User><input id=secret type=password aria-label=Password>
			<button onclick="document.title = user.value + ':' + secret.value">Sign in</button>`, r.URL.Path[1:])
	}))}
	const signIn = `user, secret, button = ref("User"), ref("Password"), ref("Sign in")
assert fill_input(user, "ada") == {}
click(secret); type_text("pw"); click(button); page_info()["title"]`

	d.openOwnTab(t, "mine")
	rig.Eventually(t, "the menu is in the page", func() bool { return d.browser.Target("/menu.html") != "" })
	d.lend(t, "")
	lent := d.Start("", "--offered")
	lent.Expect(rig.Prelude+signIn, "ada:pw")
	lent.Exec(`reload()`)
	lent.Expect(rig.Prelude+signIn, "ada:pw")

	own := d.Start(d.site + "/login")
	own.Expect(rig.Prelude+signIn, "ada:pw")

	// The menu ends a relayed popup's attachment, and no call of the agent's comes before its message.
	site := serveSignIn(t)
	app := d.Start(site.other + "/app")
	app.Exec(signInPrelude + fmt.Sprintf(`js('void (popup = open("%s/password"))')`, site.origin))
	rig.Eventually(t, "the popup has loaded", func() bool { return d.browser.Target("/password") != "" })
	rig.Eventually(t, "the menu was put into the page", func() bool { return d.inPage(t, "/password", `!!document.querySelector('div')`) == "true" })
	rig.Eventually(t, "the opener has its message", func() bool {
		d.inPage(t, "/password", `opener?.postMessage('signed in', '*')`)
		return app.Exec(`js('seen.length > 0')`) == "true"
	})
}
