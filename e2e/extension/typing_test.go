package extension

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// serveCheckout has a field of each kind. Its form is sent from /pay, which the person reaches while they have the tab.
func serveCheckout(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch r.URL.Path {
	case "/pay":
		fmt.Fprintf(w, `<form action=/done><input name=a id=who><input name=b id=word type=password>%s<input type=hidden name=c>
<input type=hidden name=d></form><p id=host></p><iframe src="http://%s/card"></iframe><script>
const hidden = host.attachShadow({mode: 'closed'}).appendChild(document.createElement('input')), boxes = document.querySelectorAll('.box')
function send(form) { form.c.value = [...boxes].map(box => box.value).join(''); form.d.value = hidden.value; form.submit() }
</script>`, strings.Repeat(`<input class=box maxlength=1 size=1>`, 6), strings.Replace(r.Host, "127.0.0.1", "localhost", 1))
	case "/card":
		fmt.Fprint(w, `<input id=card autocomplete=cc-number oninput="value && fetch('/check', {method: 'POST', body: 'n=' + value}).then(() => parent.postMessage('', '*'))">`)
	default:
		fmt.Fprintf(w, `<p>%s</p><input id=next>`, strings.Join([]string{r.FormValue("a"), r.FormValue("b"), r.FormValue("c"), r.FormValue("d")}, " "))
	}
}

func whatThePersonTypesIsKept(t *testing.T, d *desk) {
	site := rig.Serve(t, http.HandlerFunc(serveCheckout))
	s := &shop{Session: d.Start(site), t: t, browser: d.browser}
	s.channel = attachTo(t, d.browser, s.TargetID)
	popup := d.browser.OpenPopup(t)
	pressPause(t, popup, s.ID)
	s.eval(`location = '/pay'`)
	rig.Eventually(t, "the form has loaded", func() bool { return s.eval(`typeof send + document.readyState`) == "functioncomplete" })
	enter := func(field, text string) {
		s.eval(field + `.focus()`)
		if err := d.browser.Call(s.channel, "Input.insertText", map[string]any{"text": text}, nil); err != nil {
			t.Fatal(err)
		}
	}
	enter("who", "Augusta")
	enter("word", "Wr0ng-guess")
	s.eval(`word.select()`)
	enter("word", "Tr0ub4dor")
	for i, digit := range "918273" {
		enter(fmt.Sprintf("boxes[%d]", i), string(digit))
	}
	enter("hidden", "cl0sed-")
	enter("hidden", "r00t")
	card := &shop{t: t, browser: d.browser, channel: attachTo(t, d.browser, d.browser.Target("/card"))}
	// No person is as quick as this test, which must wait until webhelm has reached the new frame.
	card.await(`card.dispatchEvent(new Event('input')) && card.autocomplete === 'off'`)
	s.eval(`onmessage = () => send(document.forms[0])`)
	card.eval(`card.focus(); document.execCommand('insertText', false, '4111111111111111')`)
	s.await(`location.pathname === '/done' && document.readyState === 'complete'`)
	popup.Press(s.ID, "Resume")

	s.Expect(`fill_input('#next', 'R2D2-own'); get_text('p'), page_info()['url'].split('?')[1], js('next.value')`,
		`["Augusta *** *** ***","a=***&b=***&c=***&d=***","R2D2-own"]`)
	for place, text := range map[string]string{
		"the traffic": s.Exec(`print(drain_events(), [network_request(each['id']) for each in network_requests()])`),
		"the log":     d.Must("session", "log", s.ID),
		"the storage": d.browser.InWorker(t, `[await chrome.storage.local.get(), await chrome.storage.session.get()]`),
	} {
		for _, typed := range []string{"Augusta", "Wr0ng", "Tr0ub", "=918273", "cl0sed", "4111111111"} {
			if at := strings.Index(text, typed); at >= 0 {
				t.Errorf("%s holds %s", place, text[max(0, at-100):at+len(typed)])
			}
		}
	}
	d.stop(s.Session)
}
