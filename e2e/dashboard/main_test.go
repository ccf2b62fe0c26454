// Package dashboard tests the dashboard as a person uses it: from a second browser, with real input.
package dashboard

import (
	"fmt"
	"html"
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const password = "Tr0ub4dor & ü3"

// Each control fills a known part of the window, since the person sees only a picture.
const signInPage = `<title>Sign in</title><style>body{margin:0} form>*{display:block;width:100vw;height:20vh;border:0}</style>
<form action=/session><input name=user><input name=word type=password oninput="fetch('/rate?w=' + encodeURIComponent(value))"><button>Sign in</button>
<button type=button onclick="const code = prompt('Code?'); document.title = code + ' ' + code.length">Ask</button>
<button type=button onclick="window.open('/consent')">Popup</button></form><div style=height:300vh></div>`

func serveSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	user, _ := r.Cookie("user")
	switch {
	case r.URL.Path == "/consent":
		fmt.Fprint(w, `<title>Consent</title><body style=height:100vh onclick="opener.document.title = 'consented'; window.close()">`)
	case r.URL.Path == "/colour":
		fmt.Fprint(w, `<title>&lt;b>colour</title><body style=background:red><button onclick="document.body.style.background = 'blue'">Paint</button>`)
	case r.URL.Path == "/session" && r.FormValue("word") == password:
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user")})
		fmt.Fprintf(w, "<title>Home</title>Welcome, %s", html.EscapeString(r.FormValue("user")))
	case user != nil && r.URL.Path == "/":
		fmt.Fprintf(w, "<title>Home</title>Welcome, %s", html.EscapeString(user.Value))
	default:
		fmt.Fprint(w, signInPage)
	}
}

func address(h *rig.Home, flags ...string) string {
	var printed struct{ URL string }
	h.JSON(&printed, append([]string{"dashboard"}, flags...)...)
	return printed.URL
}

// person is what the person does on the dashboard. A part is a fifth of the picture's height.
const person = `
import time
def press(name):
    press_on(f'role=button[name="{name}"]')
def press_on(selector):
    hover(selector, timeout=60)  # the page then holds still, and click waits until the button is enabled
    click(selector, timeout=60)
def reads(text):
    assert wait_for_text(text, timeout=60), text
def has(selector):
    assert wait_for_element(selector, timeout=60), selector
def until(expression):
    deadline = time.time() + 60
    while time.time() < deadline:
        if js(expression):
            return
        time.sleep(0.05)
    raise TimeoutError(expression)
def press_part(index):
    until('!picture.hidden && document.activeElement === keys')
    box = get_box('#picture')
    click_at_xy(box['x'] + box['width'] / 2, box['y'] + box['height'] * (index + 0.5) / 5)
def shows_colour(selector, channel):
    until(f'''(image => {{
        if (!image?.naturalWidth) return false;
        const canvas = new OffscreenCanvas(8, 8).getContext('2d');
        canvas.drawImage(image, 0, 0, 8, 8);
        return canvas.getImageData(4, 4, 1, 1).data[{channel}] > 200;
    }})(document.querySelector({selector!r}))''')
`

// openDashboard opens a home's dashboard in a browser of another home.
func openDashboard(t *testing.T, h *rig.Home) *rig.Session {
	viewer := rig.Shared(t, rig.Headless).Start(address(h))
	viewer.Exec(person + `reads("Live")`)
	return viewer
}
