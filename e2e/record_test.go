package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// serveOrders answers /broken with 500, /cut by hanging up and /save with a redirect.
func serveOrders(t *testing.T) string {
	site := pages{
		"/": `<table>
			<tr><td>1041<td>Ada Lovelace<td><button onclick="fetch('/orders/1041', {method: 'DELETE'})">Delete</button>
			<tr><td><span style="position:absolute;width:1px;height:1px;overflow:hidden">Select order</span>1042<td>Grace &lt;b&gt;Hopper<td><button id=second onclick="fetch('/broken', {method: 'DELETE'})">Delete</button>
			<tr><td>Key ghp_a1B2c3D4e5F6g7H8i9J0k1L2<td><a id=trash href="/?action=trash&_wpnonce=0123456789">Trash</a></table>
			<button id=beacon onclick="navigator.sendBeacon('/broken', 'x'); fetch('/cut', {method: 'POST'}).catch(() => {}); fetch('/broken?read')">Ping</button>
			<form method=post action=/save><div class=field><label>Note <input name=note></label> A hint</div>
			<div class=field><label>Code <input name=c type=password></label></div>
			<label>Size <select name=size><option>Small<option>Large</select></label> <label><input type=checkbox name=gift> Gift</label>
			<input type=hidden name=csrf value=f0rgery-t0ken><button>Save</button></form>`,
		"/orders/1041": "gone",
	}
	return rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/broken":
			http.Error(w, "broken", http.StatusInternalServerError)
		case "/cut":
			panic(http.ErrAbortHandler)
		case "/save":
			http.Redirect(w, r, "/", http.StatusSeeOther)
		default:
			site.ServeHTTP(w, r)
		}
	}))
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.6000s", part, text)
		}
	}
}

func TestTheLogHasRowsValuesAndWrites(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		origin := serveOrders(t)
		s := h.Start(origin)
		s.Exec(`click('#second'); look(); click('#trash'); look()
fill_input('label=Note', 'Leave at the door'); fill_input('label=Code', 'open-sesame-77'); select_option('label=Size', 'Large'); set_checked('label=Gift')
click('text=Save'); look()`)
		s.Fails(`click('text=Refund', timeout=0.1)`, "not_found")
		h.Must("session", "stop", s.ID)

		text := strings.ReplaceAll(h.Must("session", "log", s.ID, "--text"), strings.TrimPrefix(origin, "http://"), "shop")
		text = regexp.MustCompile(`(?m)^(\d\d:\d\d:\d\d)? +`).ReplaceAllString(text, "")
		// A page's request may be heard of just after its click has ended.
		expectParts(t, strings.ReplaceAll(text, "Looked at the page\n", ""), `Opened shop
Clicked "Delete", but the site answered with an error
row: 1042 · Grace <b>Hopper
write: DELETE shop/broken: 500 Internal Server Error
Clicked "Trash"
row: Key ***
write: GET shop/ (action=trash): 200 OK
Typed into "Note"
value: Leave at the door
Typed into "Code"
Chose "Large" in "Size"
value: Large
Ticked "Gift"
value: on
Clicked "Save"
write: POST shop/save: 303 See Other
Could not find "Refund"
Ended (failed). Last step: Could not find "Refund"`)

		log, err := h.Client().Log(t.Context(), s.ID)
		at := slices.IndexFunc(log.Entries, func(step client.Step) bool { return step.Words == `Clicked "Save"` })
		if err != nil || at < 0 || len(log.Entries[at].Writes) != 1 {
			t.Fatalf("got %+v, %v", log, err)
		}
		saved := log.Entries[at].Writes[0]
		if got := fmt.Sprint(saved.Sent, saved.Status, saved.Fields); got != "true 303 [{note Leave at the door true} {size Large true} {gift on true} {c *** false} {csrf *** false}]" {
			t.Errorf("the form's write is %s", got)
		}
		for path, content := range h.Stored() {
			if strings.Contains(content, "open-sesame-77") || strings.Contains(content, "f0rgery") || strings.Contains(content, "ghp_a1B2") {
				t.Errorf("%s holds a secret", path)
			}
		}
	})
}

func TestALookNamesTheWritesThatFailed(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	s := h.Start(serveOrders(t))
	s.Exec(`look(); click('#beacon')`)
	rig.Eventually(t, "all three have ended", func() bool {
		return s.Exec(`sum(bool(r.get('status', 0) == 500 or r.get('error')) for r in network_requests())`) == "3"
	})
	expectParts(t, s.Exec(`look()`), "! write failed: POST /broken 500", "! write failed: POST /cut net::ERR_", "! request failed: GET /broken?read 500")
	expectParts(t, h.Must("session", "log", s.ID, "--text"), "/broken: 500 Internal Server Error", "/cut: the connection failed")
}

func TestStoppedSessionsAreListedOnRequest(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	ended, live := h.Start("", "--name", "listed-after-its-stop", "--record"), h.Start("")
	h.Must("session", "stop", ended.ID)
	states := func(flags ...string) (found []string) {
		var list client.SessionList
		h.JSON(&list, append([]string{"session", "list"}, flags...)...)
		for _, row := range list.Sessions {
			if row.SessionID == ended.ID || row.SessionID == live.ID {
				found = append(found, fmt.Sprint(row.State, " ", row.Name, " ", row.Record))
			}
		}
		return found
	}
	if got := fmt.Sprint(states(), states("--all")); got != "[idle  false] [stopped listed-after-its-stop true idle  false]" {
		t.Errorf("got %s", got)
	}
	if err := h.Client().Call(t.Context(), "session.list", map[string]string{"session_id": live.ID}, nil); err != nil {
		t.Errorf("params that were ignored before are refused: %v", err)
	}
}

func reportOf(t *testing.T, h *rig.Home, id string) (path, html string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "report.html")
	h.Must("session", "report", id, "--out", path)
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(content)
}

func picturesIn(t *testing.T, html string) (pictures []image.Image) {
	t.Helper()
	for _, found := range regexp.MustCompile(`base64,([^"]+)"`).FindAllStringSubmatch(strings.ReplaceAll(html, "&#43;", "+"), -1) {
		data, _ := base64.StdEncoding.DecodeString(found[1]) // then it is no JPEG
		picture, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		pictures = append(pictures, picture)
	}
	return pictures
}

func TestARecordingShowsNoSecret(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		s := h.Start(serve(t, pages{
			"/": `<body style="margin:0"><input id=code type=password style="width:400px;height:100px;background:#00f"><p id=echo></p>
				<button id=unmask onclick="code.type = 'text'">Show</button><button id=say onclick="echo.innerHTML = code.value.replace('-', '<b>-</b>')">Say</button>
				<button id=ask onclick="confirm('Sure?')">Ask</button>`,
			"/framed": `<iframe src=OTHER/key></iframe>`,
			"/key":    `Your new token is ghp_a1B2c3D4e5F6g7H8i9J0k1L2`,
			"/below":  `<iframe src=OTHER/plain></iframe><p style="margin-top:5000px">ghp_a1B2c3D4e5F6g7H8i9J0k1L2`,
			"/plain":  `Nothing to hide`,
		}), "--record")
		s.Exec(`fill_input('#code', 'open-sesame-78'); click('#unmask'); click('#say'); click('#ask'); handle_dialog(False)
origin = page_info()['url']; goto_url(origin + 'framed'); goto_url(origin + 'below')`)
		_, html := reportOf(t, h, s.ID)
		steps := strings.Split(html, `<li class="step`)[1:]
		if len(steps) != 9 {
			t.Fatalf("the report has %d steps", len(steps))
		}
		for at, wantBlue := range map[int]bool{0: true, 1: true, 2: false} {
			pictures := picturesIn(t, steps[at])
			if len(pictures) != 1 {
				t.Fatalf("step %d has no picture: %s", at+1, steps[at])
			}
			if red, _, blue, _ := pictures[0].At(380, 20).RGBA(); blue > 2*red != wantBlue {
				t.Errorf("after step %d the field has red %d and blue %d", at+1, red, blue)
			}
		}
		expectParts(t, steps[3], "No picture: the page showed what may be a secret")
		expectParts(t, steps[4], "No picture: a dialog was open")
		expectParts(t, steps[7], "No picture: the page showed what may be a secret")
		expectParts(t, steps[8], "<img")
		if strings.Contains(html, "open-sesame") {
			t.Error("the report holds the password")
		}
		files, _ := filepath.Glob(filepath.Join(h.Dir, "pictures", s.ID, "*"))
		if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("a picture is not private: %v, %v", info, err)
		}
	})
}

func TestAReportIsInert(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	const markup = `</dd><img src=/seen><script>document.title = 'ran'</script><a href=/>x</a>`
	s := h.Start(serveOrders(t), "--name", "reported-by-name")
	s.Exec(fmt.Sprintf(`click('#second'); fill_input('label=Note', %q); click('text=Save')`, markup))
	h.Must("session", "stop", s.ID)
	path, html := reportOf(t, h, "reported-by-name")
	if _, err := os.Stat(filepath.Join(h.Dir, "pictures", s.ID)); err == nil || strings.Contains(html, "<img") {
		t.Error("there are pictures of a session that was not recorded")
	}

	reader := h.Start("file://" + path)
	expectParts(t, reader.Exec(`get_text()`), "reported-by-name", "Not recorded", "1042 · Grace <b>Hopper", markup, "303 See Other", "writes sent, 1 failed")
	reader.Expect(`js("document.querySelectorAll('script,a,img,form,iframe,link,button,input').length"), js('getComputedStyle(document.body).maxWidth')`, `[0,"1120px"]`)
	reader.Expect(`js("fetch('data:,').then(() => 'loaded', () => 'refused')")`, "refused")

	expectOneLine(t, h.Run("session", "report", "nobody", "--out", path), "unknown_session")
	expectOneLine(t, h.Run("session", "report", s.ID, "--out", filepath.Join(path, "below")), "file_error")
	expectParts(t, h.Run("session", "report", s.ID).Stderr, "--out is missing")
	confined := h.Client()
	confined.SetRoots([]string{t.TempDir()})
	if _, err := confined.Report(t.Context(), s.ID, path); err == nil || !strings.Contains(err.Error(), "not_allowed") {
		t.Errorf("a confined client wrote outside its folder: %v", err)
	}
}

func TestApprovalsAreInTheLogAndTheReport(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s, product := h.Start(serveOrders(t), "--writes", "ask"), h.Client()
	answer := func(script string, choice client.Choice, reason string) {
		s.Try(script)
		inbox, err := product.Inbox(t.Context(), client.InboxOptions{Wait: 30})
		if err != nil || len(inbox.Requests) != 1 {
			t.Fatalf("the inbox is %+v, %v", inbox, err)
		}
		if choice != "" {
			err = product.Answer(t.Context(), inbox.Requests[0].ID, choice, reason)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	logHas := func(text string) {
		rig.Eventually(t, "the log has "+text, func() bool { return strings.Contains(h.Must("session", "log", s.ID, "--text"), text) })
	}
	answer(`click('#second', timeout=1)`, client.Approve, "")
	logHas("/broken: approved, 500 Internal Server Error")
	answer(`click('#trash', timeout=1)`, client.Decline, "Keep <this> key")
	logHas("(action=trash): declined, not sent")
	if seen := s.Exec(`look()`); strings.Count(seen, "write failed") != 1 {
		t.Errorf("only the write that was sent has failed, and the look is:\n%s", seen)
	}
	answer(`fill_input('label=Note', 'Rush'); fill_input('label=Code', 'open-sesame-79'); click('text=Save', timeout=1)`, "", "")
	logHas("/save: held, not sent")
	h.KillDaemon()
	logHas("/save: dropped while held, not sent")

	_, html := reportOf(t, h, s.ID)
	expectParts(t, html, `<dt>note</dt><dd><span class="typed">Rush`)
	decisions, _, _ := strings.Cut(html[strings.Index(html, "<h2>"):], "<h2>Steps")
	expectParts(t, decisions, ">approved<", "1042 · Grace &lt;b&gt;Hopper", ">declined<", "Keep &lt;this&gt; key", "but the change had not been approved yet")
	if strings.Contains(html, "open-sesame") || strings.Contains(html, "0123456789") {
		t.Error("the report holds a secret")
	}
}
