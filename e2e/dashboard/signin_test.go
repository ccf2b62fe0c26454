package dashboard

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// The first select is the top fifth of the window, and the one in a frame of another site the second.
const selectsPage = `<title>Choose</title><style>body{margin:0} select,iframe{display:block;width:100vw;height:20vh;border:0;font-size:40px}</style>
<select id=country><option>Albania<option disabled>Atlantis<option hidden>Hidden<optgroup label=South><option>Brazil<option>Chile</optgroup></select>
<iframe></iframe><script>
heard = [];
for (const type of ['change', 'blur']) country.addEventListener(type, (event) => heard.push([type, country.value, event.isTrusted].join()));
onmessage = ({data}) => heard.push(data);
document.querySelector('iframe').src = location.origin.replace('127.0.0.1', 'localhost') + '/years';
</script>`

const yearsPage = `<body style=margin:0><select id=year style=width:100vw;height:100vh;font-size:40px onchange="parent.postMessage(value, '*')"></select>
<script>for (let y = 1950; y < 2030; y++) year.add(new Option(y)); parent.postMessage('ready', '*')</script>`

const loginPassword = "c0rrect-h0rse-77"

func serveSignIns(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch user, word, _ := r.BasicAuth(); {
	case r.URL.Path == "/selects":
		fmt.Fprint(w, selectsPage)
	case r.URL.Path == "/years":
		fmt.Fprint(w, yearsPage)
	case r.URL.Path == "/favicon.ico":
	case user == "ada" && word == loginPassword:
		fmt.Fprint(w, "<title>Intranet</title>Welcome, ada")
	default:
		w.Header().Set("WWW-Authenticate", `Basic realm="Staff <b>only"`)
		http.Error(w, "Who are you?", http.StatusUnauthorized)
	}
}

func TestTakingOverIsEnoughToSignIn(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Modes {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			h := rig.NewHome(t, mode)
			viewer := openDashboard(t, h)
			chooseInSelects(t, h, viewer)
			for _, flags := range [][]string{nil, {"--writes", "ask"}, {"--allow", "127.0.0.1"}} {
				if flags == nil || !mode.Is(rig.Headed) { // a window changes nothing about a fence
					answerLogins(t, h, viewer, flags)
				}
			}
			h.Must("daemon", "stop")
			token := base64.StdEncoding.EncodeToString([]byte("ada:" + loginPassword))
			for path, content := range h.Stored() {
				if strings.Contains(content, loginPassword) || strings.Contains(content, token) || strings.Contains(content, "Wr0ng-guess") {
					t.Errorf("%s holds a password", path)
				}
			}
		})
	}
}

func chooseInSelects(t *testing.T, h *rig.Home, viewer *rig.Session) {
	s := h.Start(rig.Serve(t, http.HandlerFunc(serveSignIns))+"/selects", "--name", "visas")
	rig.Eventually(t, "the frame has loaded", func() bool { return s.Exec(`js("heard.join()")`) == "ready" })
	viewer.Exec(fmt.Sprintf(`js("location.hash = 'session=%s'"); press("Take over"); press_part(0); until('!dropdown.hidden')`, s.ID))
	viewer.Expect(`js("[...dropdown.querySelectorAll('li')].map(row => row.textContent + (row.querySelector(':disabled') ? '!' : '')).join()")`,
		"Albania,Atlantis!,South,Brazil,Chile")
	takePictures(viewer, "select")
	viewer.Exec(`
click('#dropdown >> text=Brazil')
until('document.activeElement === keys')
press_key(" "); until('!dropdown.hidden'); press_key("ArrowDown"); press_key("Enter")
press_part(1); until('!dropdown.hidden'); press_key("1"); type_text("987"); press_key("Enter")
press_part(1); until('dropdown.querySelector("[aria-current=true]")?.textContent === "1987"'); press_key("Escape")
until('dropdown.hidden')`)

	// Tab leads from Give back to the controls after the picture, and one of those leads back into it.
	viewer.Expect(`
js("take.focus()")
stops = []
for _ in range(2):
    press_key("Tab"); stops.append(js("document.activeElement.id"))
press_key("Shift+Tab"); press_key("Enter")
print(*stops, js("document.activeElement.id"))`, "type zoom-in keys")
	viewer.Exec(`press("Give back"); reads("A person took over"); reads("The person gave it back")`)
	s.Expect(`js("heard.join(' ')")`, "ready change,Brazil,true change,Chile,true blur,Chile,true 1987")
	h.Must("session", "stop", s.ID)
}

func answerLogins(t *testing.T, h *rig.Home, viewer *rig.Session, flags []string) {
	site := rig.Serve(t, http.HandlerFunc(serveSignIns))
	s := h.Start(site+"/reports#latest", flags...)
	if seen := s.Exec(`look()`); !strings.Contains(seen, "asks for an HTTP login: answer with http_login(") {
		t.Errorf("%v: the look does not say what to do:\n%s", flags, seen)
	}
	asked := s.InBackground(`request_human("Please sign in"); print(get_text("body"), reload(), drain_events())`)
	viewer.Exec(fmt.Sprintf(`
reads("Please sign in"); press("Take over"); reads("Sign in to %s"); reads("Staff <b>only"); reads("You are in control")
fill_input("label=User name", "ada"); fill_input("label=Password", "Wr0ng-guess"); press_key("Enter")
reads("The site did not accept that name and password.")`, site))
	takePictures(viewer, "login")
	viewer.Exec(fmt.Sprintf(`
fill_input("label=Password", %q); press("Sign in")
has('#strip [title=Intranet]'); until('login.hidden'); press("Done"); click("#back")`, loginPassword))
	if got := asked(); !strings.HasPrefix(got, "Welcome, ada") || !strings.Contains(got, "Basic ***") {
		t.Errorf("%v: the agent should be signed in, and not see the password: %.3000s", flags, got)
	}
	h.Must("session", "stop", s.ID)
}

// fingers is the person on a phone. A point is given as fractions of the stage.
const fingers = `
cdp('Emulation.setDeviceMetricsOverride', width=390, height=760, deviceScaleFactor=2, mobile=True)
cdp('Emulation.setTouchEmulationEnabled', enabled=True, maxTouchPoints=5)
def touch(selector, *paths):
    box = get_box(selector)
    def at(part):
        return [dict(id=n, x=box['x'] + box['width'] * (a[0] + (b[0] - a[0]) * part), y=box['y'] + box['height'] * (a[1] + (b[1] - a[1]) * part))
                for n, (a, b) in enumerate(paths)]
    cdp('Input.dispatchTouchEvent', type='touchStart', touchPoints=at(0))
    for step in range(1, 6):
        cdp('Input.dispatchTouchEvent', type='touchMove', touchPoints=at(step / 5))
    cdp('Input.dispatchTouchEvent', type='touchEnd', touchPoints=[])
js("taps = 0; addEventListener('click', () => taps++)")
def tap(selector, y=0.5):
    before = js('taps')
    for _ in range(10):  # on a loaded machine a tap may come out as a long press
        js(f'document.querySelector({selector!r}).scrollIntoView({{block: "nearest"}})')
        time.sleep(0.7)  # or it would be a double tap
        box = get_box(selector)
        cdp('Input.dispatchTouchEvent', type='touchStart', touchPoints=[dict(x=box['x'] + box['width'] / 2, y=box['y'] + box['height'] * y)])
        cdp('Input.dispatchTouchEvent', type='touchEnd', touchPoints=[])
        for _ in range(20):
            if js('taps') > before:
                return
            time.sleep(0.1)
    raise TimeoutError(selector)
`

func TestAPhoneScrollsZoomsAndTypes(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	address := rig.Serve(t, http.HandlerFunc(serveSite)) + "/accounts/sign-in/identifier?client=desk-assistant&continue=orders-and-invoices"
	s, viewer := h.Start(address, "--name", "invoices"), openDashboard(t, h)
	viewer.Exec(fingers + fmt.Sprintf(`
js("location.hash = 'session=%s'"); until('!picture.hidden')
tap('#take'); reads("You are in control")
tap('#picture', 0.1); tap('#type'); until('document.activeElement === keys')
for word in ['a', 'ad', 'add']:  # a phone's keyboard composes, corrects, and sends no key for Backspace
    cdp('Input.imeSetComposition', text=word, selectionStart=len(word), selectionEnd=len(word))
cdp('Input.insertText', text='adas')
js("document.execCommand('delete')")
tap('#picture', 0.3)
cdp('Input.insertText', text=%q)
cdp('Emulation.setDeviceMetricsOverride', width=390, height=400, deviceScaleFactor=2, mobile=True)  # the keyboard is up
`, s.ID, password))
	viewer.Expect(`js("""(({top, bottom, right}) => [document.activeElement.id, address.textContent, address.scrollHeight <= address.clientHeight,
address.scrollWidth <= address.clientWidth, top >= 0 && bottom <= innerHeight && right <= innerWidth].join(' '))(address.getBoundingClientRect())""")`,
		"keys "+address+" true true true")
	takePicture(viewer, "phone-keyboard-up")

	viewer.Exec(`
cdp('Emulation.setDeviceMetricsOverride', width=390, height=760, deviceScaleFactor=2, mobile=True)
until('innerHeight === 760'); whole = get_box('#picture')['width']
touch('#stage', ((0.45, 0.2), (0.3, 0.2)), ((0.55, 0.2), (0.7, 0.2)))
until(f'picture.width > {whole} * 3')
left = js('frame.scrollLeft')
touch('#stage', ((0.2, 0.5), (0.8, 0.5)))
until(f'frame.scrollLeft < {left} - 100')`)
	takePicture(viewer, "phone-zoomed")
	viewer.Exec(`
while js("!document.querySelector('#zoom-out').disabled"):
    tap('#zoom-out')
assert get_box('#picture')['width'] == whole
touch('#picture', ((0.5, 0.9), (0.5, 0.1)))
tap('#take'); until('!hint.textContent')`)
	rig.Eventually(t, "the swipe has scrolled the page", func() bool { return s.Exec(`js("Math.round(10 * scrollY / innerHeight)")`) == "8" })
	s.Expect(fmt.Sprintf(`js("document.forms[0].user.value + ' ' + (document.forms[0].word.value === '%s')")`, password), "ada true")
}
