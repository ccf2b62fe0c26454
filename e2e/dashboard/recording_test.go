package dashboard

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestASignInIsRecordedInTheLivePicture(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveSite))
	set := h.Command("secret", "set", "shop", "--for", "127.0.0.1")
	set.Stdin = strings.NewReader(password)
	if result := rig.Finish(set); result.Exit != 0 {
		t.Fatal(result)
	}
	viewer := openDashboard(t, h)
	viewer.Exec(fmt.Sprintf(`
fill_input('#record input', 'file:///etc'); press("Record"); reads("is no web address")
fill_input('#record input', %[1]q + '/colour'); press("Record"); reads("Stop recording")
fill_input('#goto input', %[1]q + '/login'); press_key("Enter"); has('#strip [title="Sign in"]')
press_part(0)
type_text("adax"); press_key("Backspace"); press_key("Tab"); type_text(%[2]q); press_key("Enter")
has('#strip [title=Home]')`, site, password))

	id := strings.TrimPrefix(viewer.Exec(`js("location.hash")`), "#session=")
	for _, words := range [][]string{{"call", id, "look"}, {"exec", id}, {"endpoint", id}} {
		if result := h.Run(append([]string{"session"}, words...)...); result.Code() != "not_allowed" {
			t.Errorf("%s should be refused: %+v", words[0], result)
		}
	}

	viewer.Exec(`
press("Stop recording"); reads("Save as a routine")
fill_input('label=Name', 'sign/in'); press("Save routine"); reads("cannot name a routine")
fill_input('label=Name', 'sign-in')
set_checked('.values li:has-text("ada") .pick'); fill_input('.values li:has-text("ada") .param', 'user')
select_option('[data-kind=private] select', 'Secret shop')
press("Save routine"); reads("webhelm routine run sign-in --arg user=…")`)
	h.Must("routine", "run", "sign-in", "--arg", "user=grace")
	h.Start(site).Expect(`get_text("body")`, "Welcome, grace")
	if stored := fmt.Sprint(h.Stored()); strings.Contains(stored, password[:6]) || strings.Contains(stored, url.QueryEscape(password)) {
		t.Error("the state folder holds the password")
	}
}
