package extension

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// stockroom has a control of each kind, and keeps what it is sent.
type stockroom struct {
	mu   sync.Mutex
	sent []string
}

const orderPage = `<title>Order</title><style>body{font:15px sans-serif;margin:40px} label{display:block;margin:10px 0}</style>
<h1>New order</h1><form method=post action=/orders>
<label>Item <input name=item id=item></label>
<label>Size <select name=size id=size><option>Small<option>Medium<option>Large</select></label>
<label id=wrap><input type=checkbox name=wrap> Gift wrap</label>
<label id=news><input type=checkbox name=news> Newsletter</label>
<label>Password <input type=password name=word id=word></label>
<input name=trap id=trap aria-label=Trap><input type=hidden name=note><button>Order</button></form>
<iframe src="http://%s/note" height=40 frameborder=0></iframe><p id=box draggable=true style=width:80px>Drag me</p>
<script>onmessage = ({data}) => document.forms[0].note.value = data</script>`

const stockPage = `<title>Stock</title><table><tr><th>Part<th>
<tr><td>Hose<td><button id=hose>Remove</button><tr><td>Valve<td><button id=valve>Remove</button></table>
<a id=help href=/help target=_blank>Help</a><script>
for (const button of document.querySelectorAll('button'))
	button.onclick = () => confirm('Remove it?') && fetch('/parts', {method: 'POST', body: new URLSearchParams({part: button.id})}).then(() => document.title = 'Removed')
</script>`

func (s *stockroom) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if r.Method == http.MethodPost && r.ParseForm() == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.PostForm.Del("trap")
		s.sent = append(s.sent, r.PostForm.Encode())
		http.Redirect(w, r, fmt.Sprint("/orders/", len(s.sent)), http.StatusSeeOther)
		return
	}
	fmt.Fprint(w, map[string]string{
		"/order": fmt.Sprintf(orderPage, strings.Replace(r.Host, "127.0.0.1", "localhost", 1)),
		"/note":  `<body style=margin:0><input id=note aria-label=Note style="width:100%;height:100%" oninput="parent.postMessage(value, '*')">`,
		"/stock": stockPage,
		"/help":  `<title>Help</title><form method=post action=/votes><button name=vote value=up>Useful</button></form>`,
	}[r.URL.Path], "<!-- -->")
}

func (s *stockroom) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	sent := strings.Join(s.sent, "\n")
	s.sent = nil
	return sent
}

// TestShowingItOnce also stages the scene of docs/images/recording.png.
func TestShowingItOnce(t *testing.T) {
	t.Parallel()
	for _, mode := range append(rig.ForRelease(rig.Headed), rig.PersonalAsking) {
		rig.Beside(t, mode.Name, func(t *testing.T) { showItOnce(t, newDesk(t, rig.WithDesktop(mode))) })
	}
}

func showItOnce(t *testing.T, d *desk) {
	const password = "Tr0ub4dor"
	room := &stockroom{}
	d.site = rig.Serve(t, room)
	d.browser.InWorker(t, `await chrome.tabs.create({ url: %q })`, d.site+"/order")
	d.Window("Order").Activate(t)
	hand := d.Hand(d.browser, "/order")
	popup := d.browser.OpenPopup(t)
	popup.Press("", "Record")
	popup.Shows("Stop recording", "Open")
	popup.Close()
	d.sees(t, badge, "REC")
	hand.AwaitRecording(true)

	equal(t, d.sessionIDs(), "")

	hand.Click("#item")
	hand.Type("Blue kettel")
	hand.Do("key BackSpace BackSpace Tab Down Down")
	hand.Click("#wrap")
	hand.Click("#item")
	hand.Do("key End l e")
	hand.Await(`item.value === 'Blue kettle'`)
	hand.Await(`(news.click(), news.click(), trap.focus(), document.execCommand('insertText', false, 'Forged'), document.querySelector('h1').click(), true)`)
	hand.PointAt("#box")
	hand.Do("mousedown 1 mousemove_relative 20 20 sleep 0.1 mousemove_relative 60 20 sleep 0.1 mouseup 1")
	hand.Click("iframe")
	hand.Type("Ring twice")
	hand.Await(`document.forms[0].note.value === 'Ring twice'`)
	hand.Click("#word")
	hand.Type(password + "\n")
	hand.Await(`location.pathname === '/orders/1'`)

	hand.Do("key ctrl+l")
	hand.Type(d.site + "/stock\n")
	hand.Await(`document.title === 'Stock'`)
	hand.AwaitRecording(true)
	hand.ClickAndAccept("#valve")
	hand.Await(`document.title === 'Removed'`)
	hand.Click("#help")
	help := d.Hand(d.browser, "/help")
	help.AwaitRecording(true)
	help.Click("button")
	help.Await(`location.pathname === '/orders/3'`)
	equal(t, room.take(), "item=Blue+kettle&note=Ring+twice&size=Large&word="+password+"&wrap=on\npart=valve\nvote=up")

	popup = d.browser.OpenPopup(t)
	popup.Shows("Not recorded: you dragged something")
	popup.Press("", "Stop recording")
	popup.Shows("Save as a routine")
	hand.AwaitRecording(false)
	help.AwaitRecording(false)
	d.sees(t, strip, "Removed "+strings.TrimPrefix(d.site, "http://")+"/orders/3")
	popup.Type(".review .name", "Order a part")
	for _, label := range []string{"Item", "Size", "Part", "Not recorded: you dragged something"} {
		popup.Press("", label)
	}
	popup.Eval(`scrollTo(0, 0)`)
	d.takePicture(t, popup, "1280x682")
	popup.Press("", "Save routine")
	popup.Shows("webhelm routine run order-a-part --arg item=… --arg size=… --arg password=… --arg part=…")
	if d.Personal != nil {
		popup.Press("writes", "Freely")
		popup.Chosen("writes", "Freely")
	}
	popup.Press("", "Done")
	d.sees(t, badge, "")

	file := d.Must("routine", "show", "order-a-part")
	if strings.Count(file, "fill_input") != 3 || strings.Count(file, "set_checked") != 1 || !strings.Contains(file, "POST /orders 303") {
		t.Errorf("want a step for each field that the person used, and the write:\n%s", file)
	}
	d.Must(append([]string{"routine", "run", "order-a-part", "--arg", "item=Radio", "--arg", "size=Medium", "--arg", "password=An0ther-one", "--arg", "part=Hose"}, d.StartFlags...)...)
	equal(t, room.take(), "item=Radio&note=Ring+twice&size=Medium&word=An0ther-one&wrap=on\npart=hose\nvote=up")
	for path, content := range d.Stored() {
		if strings.Contains(content, password) || strings.Contains(content, "Forged") {
			t.Errorf("%s holds the password, or what a script typed", path)
		}
	}
}
