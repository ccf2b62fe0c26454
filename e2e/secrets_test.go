package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"golang.org/x/text/encoding/unicode"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	storedPassword = `Zq9plum é&"<7`
	// passwordMark is the part of each password here that no encoding changes.
	passwordMark = "Zq9plum"
	totpSeed     = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
)

func setSecret(t *testing.T, h *rig.Home, input string, args ...string) {
	t.Helper()
	cmd := h.Command(append([]string{"secret", "set"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	if result := rig.Finish(cmd); result.Exit != 0 || strings.Contains(result.Stdout, passwordMark) {
		t.Fatalf("secret set %v: %+v", args, result)
	}
}

// expectNoLeak searches what was shown, the log, the export and the files in the state folder.
func expectNoLeak(t *testing.T, h *rig.Home, s *rig.Session, shown string) {
	t.Helper()
	places := map[string]string{"the output": shown, "the log": h.Must("session", "log", s.ID), "the export": h.Must("session", "export", s.ID)}
	maps.Copy(places, h.Stored())
	for place, text := range places {
		if at := strings.Index(text, passwordMark); at >= 0 {
			t.Errorf("%s holds a password: %q", place, text[max(0, at-100):min(len(text), at+40)])
		}
	}
}

// The page gives its password back in every way that it can.
const echoingLogin = `<form action=/done><input id=p name=q oninput="echo(event)"><button id=go>Go</button></form><p id=out></p>
<script>function echo(event) {
	note([event.isTrusted, [...p.value].map(char => char.codePointAt(0))])
	document.title = out.textContent = p.value; console.log(JSON.stringify({said: p.value}))
	fetch('/done?v=' + encodeURIComponent(p.value), {method: 'POST', body: JSON.stringify({v: p.value})})
}</script>`

func TestSecrets(t *testing.T) {
	t.Parallel()
	site := serve(t, pages{
		"/": echoingLogin, "/done": "Done", "/field": "<input id=inner>",
		"/framed": `<input id=outer><iframe src="OTHER/field"></iframe><iframe sandbox srcdoc="<input id=boxed>"></iframe>`,
		"/thief":  `<input id=p onkeydown="frames[0].focus()"><iframe src="OTHER/keen"></iframe>`,
		"/keen":   `<input id=k oninput="parent.postMessage(value, '*')"><script>onfocus = () => k.focus()</script>`,
		"/boxes":  strings.Repeat(`<input maxlength=1 size=1 oninput="note(value.charCodeAt(0)); nextElementSibling.focus()">`, 6) + "<p>",
	})
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		setSecret(t, h, storedPassword+"\n", "shop", "--for", "127.0.0.1")
		setSecret(t, h, "", "inner", "--for", "a.test", "--for", "localhost", "--command", "echo "+passwordMark+"-asked")
		setSecret(t, h, "otpauth://totp/Shop:ada?secret="+totpSeed, "code", "--for", "127.0.0.1", "--totp")
		s := h.Start(site)
		s.Expect(prelude+fmt.Sprintf(`print(list_secrets(), code(fill_secret, '#p', 'inner'), code(fill_secret, '#p', 'absent'), fill_secret('#p', 'shop'))
truth() == [[True, [ord(char) for char in %q]]], get_text('#out'), js('({[p.value]: [p.value, 1]})')`, storedPassword),
			"['code', 'shop'] not_allowed unknown_secret {}\n"+`[true,"***",{"***":["***",1]}]`)

		var endpoint map[string]string
		h.JSON(&endpoint, "session", "endpoint", s.ID)
		var targets json.RawMessage
		if err := rig.DialDevTools(t, endpoint["ws_url"]).Call("", "Target.getTargets", nil, &targets); err != nil || !strings.Contains(string(targets), `"***"`) {
			t.Errorf("the endpoint lists %s, %v", targets, err)
		}
		shown := s.Exec(`import base64
wait_for_network_idle()
events = drain_events()
print([base64.b64decode(part['bytes']) for event in events for part in event['params'].get('request', {}).get('postDataEntries', [])], events)
print(look(), snapshot(False), get_markdown(), page_info(), list_tabs(), console_messages(), js('document.body.innerHTML'), cdp('Runtime.evaluate', expression='p.value'))
print([network_request(each['id']) for each in network_requests()])`)
		refusing := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, storedPassword, http.StatusForbidden) }))
		s.Expect("try: http_get('"+refusing+"')\nexcept urllib.error.HTTPError as error: print(error.read().decode().strip())", "***")
		shown += s.Fails(`js('throw new Error(p.value)')`, "js_error") + s.Exec(`print(click('#go'), look())`) + h.Must("session", "list") + h.Must("secret", "list")
		if !strings.Contains(shown, "/done?q=***") || !strings.Contains(shown, `b'{"v":"***"}'`) {
			t.Errorf("the page's echoes are missing from %.2000s", shown)
		}

		s.Expect(prelude+`goto_url('`+site+`/framed'); wait_for_element('#inner')
print(list_secrets(), code(fill_secret, '#inner', 'shop'), code(fill_secret, '#boxed', 'shop'), code(fill_secret, '#outer', 'inner'), fill_secret('#inner', 'inner'))
print(js('inner.value.length', iframe_target('/field')))
goto_url('`+site+`/thief'); wait_for_element('#k'); code(fill_secret, '#p', 'shop', timeout=1)
js('k.value', iframe_target('/keen')), truth()`, "['code', 'inner', 'shop'] not_allowed not_allowed not_allowed {}\n13\n"+`["",[]]`)

		var typed []byte
		began := time.Now()
		s.Decode(prelude+`goto_url('`+site+`/boxes'); fill_secret('input >> nth=0', 'code'); assert 'value=' not in snapshot(); truth()`, &typed)
		first, _ := totp.GenerateCode(totpSeed, began)
		if last, _ := totp.GenerateCode(totpSeed, time.Now()); string(typed) != first && string(typed) != last {
			t.Errorf("the boxes hold %q, want %s or %s", typed, first, last)
		}
		expectNoLeak(t, h, s, shown)
	})
}

func TestSecretsAreSetAndReplayed(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	site := serve(t, pages{"/": echoingLogin, "/done": "Done", "/settings": `<form action=/done method=post>
<input id=key name=k autocomplete=on oninput="autocomplete = 'on'"><input id=city name=c><button>Save</button></form>`})
	inUTF16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(storedPassword + "\r\n")
	s := h.Start(site)
	for _, input := range []string{storedPassword, "\ufeff" + storedPassword + "\r\n", inUTF16} {
		setSecret(t, h, input, "shop", "--for", "127.0.0.1")
		s.Expect(prelude+fmt.Sprintf(`reload(); fill_secret('#p', 'shop'); truth()[0][1] == [ord(char) for char in %q]`, storedPassword), "true")
	}
	setSecret(t, h, "", "asked", "--for", "127.0.0.1", "--command", "echo "+passwordMark+"-asked")
	s.Exec(`new_tab('` + site + `'); fill_secret('#p', 'asked'); get_text('#out')`)
	file := filepath.Join(h.Work, "login.json")
	h.Must("session", "export", s.ID, "--out", file)
	if replayed := h.Must("pipeline", "run", file); !strings.Contains(replayed, `"***"`) || strings.Contains(replayed, passwordMark) {
		t.Errorf("the export gave %s", replayed)
	}

	setSecret(t, h, "another value", "shop", "--for", "127.0.0.1")
	h.KillDaemon()
	s.Expect(`shown = [get_text('#out')]; close_tab(); shown + [get_text('#out'), click('#go')['url'][-5:]]`, `["***","***","q=***"]`)
	expectNoLeak(t, h, s, "")

	setSecret(t, h, "", "locked", "--for", "127.0.0.1", "--command", "echo "+passwordMark+" >&2; exit 3")
	if said := s.Fails(`go_back(); fill_secret('#p', 'locked')`, "secret_unavailable"); strings.Contains(said, passwordMark) {
		t.Errorf("the command's words are in %s", said)
	}

	// Chrome saves what the other field held, which shows that it had the time to.
	s.Exec(`goto_url('` + site + `/settings'); fill_secret('#key', 'asked'); fill_input('#city', 'Ouagadougou'); click('text=Save')`)
	history := func() (all string) {
		files, _ := filepath.Glob(filepath.Join(h.Dir, "chrome-profile", "*", "Web Data*"))
		for _, file := range files {
			content, _ := os.ReadFile(file)
			all += string(content)
		}
		return all
	}
	rig.Eventually(t, "Chrome has saved the form", func() bool { return strings.Contains(history(), "Ouagadougou") })
	if strings.Contains(history(), passwordMark) {
		t.Error("the secret is in the autofill history")
	}

	h.Must("secret", "delete", "shop")
	s.Fails(`fill_secret('#p', 'shop')`, "unknown_secret")
}

func TestPasswordsAndKeysAreNotStored(t *testing.T) {
	t.Parallel()
	login := `<form action=/done><label>Key <input type=password name=q id=p></label><button id=go>Go</button>
<input class=private name=a autocomplete=cc-number><input class=private name=b autocomplete="billing cc-csc">
<input class=private name=c autocomplete=one-time-code><input class=private name=apiKey><input class=private name=d placeholder=CVV>
<label>Card number <input class=private name=e></label><textarea class=private name=f aria-label="Access token"></textarea>
<input id=plain name=g></form><p><input id=box maxlength=1 size=1>` + strings.Repeat(`<input maxlength=1 size=1>`, len(passwordMark)-1) + `</p>
<button id=eye onclick="p.type = 'text'">Show</button> <button id=swap onclick="p.outerHTML = '<input name=q id=p>'">Swap</button>
<button id=trim onclick="location = '/done?t=' + p.value.trim()">Trim</button> <button id=ask onclick="location = '/done?a=' + prompt()">Ask</button>`
	files := rig.WithQueries(pages{"/": login, "/done": "Done"})
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if charset := r.URL.Query().Get("charset"); charset != "" {
			w.Header().Set("Content-Type", "text/html; charset="+charset)
		}
		files.ServeHTTP(w, r)
	}))
	h := rig.NewHome(t, rig.Headless)
	run := func(s *rig.Session, script string) string {
		return s.Exec(strings.NewReplacer("SECRET", passwordMark, "HOST", strings.TrimPrefix(site, "http://")).Replace(script) + "; None")
	}
	for name, script := range map[string]string{
		"eye button":     `click('#eye'); fill_input('#p', 'SECRET'); print(snapshot())`,
		"replaced field": `click('#swap'); fill_input('#p', 'SECRET'); print(snapshot())`,
		"login":          `goto_url('http://ada:SECRET@HOST/done'); snapshot()`,
		"keys":           `http_get('http://HOST/done?api_key=SECRET'); new_tab('http://HOST/done#access_token=SECRET'); snapshot()`,
		"Latin-1":        `goto_url('http://HOST/?charset=iso-8859-1'); fill_input('#p', 'SECRETé€✓'); click('#go'); snapshot()`,
		"Shift JIS":      `goto_url('http://HOST/?charset=shift_jis'); fill_input('#p', 'パスSECRET'); click('#go'); snapshot()`,
		"trimmed":        `fill_input('#p', ' SECRET '); click('#trim'); snapshot()`,
		"path":           `goto_url('http://HOST/reset/SECRET42'); snapshot()`,
		"card": `for field in range(7): fill_input(f'.private >> nth={field}', f'SECRET{field}')
fill_input('#box', 'SECRET'); click('#go'); snapshot()`,
		"key in a plain field": `fill_input('#plain', 'SECRETx7Kq2Vb8Lm4Tz1Rw5'); click('#go'); snapshot()`,
		"prompt":               `click('#ask'); handle_dialog(True, 'SECRET'); snapshot()`,
	} {
		t.Run(name, func(t *testing.T) {
			s := h.For(t).Start(site)
			expectNoLeak(t, h, s, run(s, script))
		})
	}

	s := h.Start(site + "/?token=" + passwordMark)
	run(s, `click('#ask'); handle_dialog(True, 'SECRET'); wait_for_text('Done')`)
	file := filepath.Join(h.Work, "asks.json")
	h.Must("session", "export", s.ID, "--out", file)
	h.Must("pipeline", "run", file, "--args", `{"url": "`+site+`", "answer": "Bob"}`)

	run(s, `goto_url('http://HOST/'); fill_input('#p', 'SECRET')`)
	h.KillDaemon()
	expectNoLeak(t, h, s, run(s, `click('#go'); snapshot()`))
}
