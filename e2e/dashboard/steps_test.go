package dashboard

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const ordersPage = `<!doctype html><title>Orders</title><body style="font:18px sans-serif;margin:40px"><h1>Orders</h1>
<ul><li>Order 1042 · Grace Hopper <button onclick="fetch('/broken', {method: 'POST'})">Refund</button></ul>
<p><label>Size <select><option>Small<option>Extra large</select></label> <label><input type=checkbox checked> Gift wrap</label> <label>Note <input></label>
<p><button disabled>Pay</button> <a href=/orders/1042>Details</a>
<div style=position:relative><button>Export</button><div style="position:absolute;inset:0"></div></div>`

func serveOrders(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/moved") {
		panic(http.ErrAbortHandler)
	}
	if r.URL.Path == "/broken" {
		http.Error(w, "broken", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, ordersPage)
}

func TestStepsReadAsSentences(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveOrders))
	s, viewer := h.Start(site+"/broken", "--name", "refunds"), openDashboard(t, h)
	s.Exec(fmt.Sprintf(`
def attempt(call, *args, timeout=1):
    try:
        call(*args, timeout=timeout)
    except Exception:
        pass
goto_url(%[1]q + '/broken'); goto_url(%[1]q + '/orders?page=2')
select_option('label=Size', 'Extra'); set_checked('label=Gift wrap', False); fill_input('label=Note', 'Leave at the door')
attempt(select_option, 'label=Size', 'Huge'); attempt(click, 'text=Pay'); attempt(click, 'text=Export'); attempt(wait_for_element, 'text=Paid')
click('text=Details')
click('text=Refund'); wait_for_network_idle()`, site))
	declined := s.InBackground(`request_human("Confirm the refund")`)
	viewer.Exec(`reads("Confirm the refund"); press("Take over"); reads("You are in control"); reads("A person took over")`)
	takePictures(viewer, "session")
	viewer.Exec(`press("Decline"); type_text("Not today"); press_key("Enter")`)
	declined()
	stopped := s.InBackground(`wait_for_text("Refunded", timeout=600)`)
	viewer.Exec(`reads('Waiting for "Refunded"'); press("Stop"); reads("A person stopped it"); reads("The script was stopped")`)
	stopped()
	takePictures(viewer, "ended")

	want := strings.Split(strings.ReplaceAll(`! Opened HOST/broken, but the site answered with an error
! Opened HOST/broken, but the site answered with an error
Opened HOST/orders?page=2
Chose "Extra large" in "Size"
Unticked "Gift wrap"
Typed into "Note"
! Could not choose "Huge" in "Size": there is no such choice
! Could not click "Pay": it was disabled
! Could not click "Export": something else was covering it
! Gave up waiting for "Paid"
Clicked "Details"
! Clicked "Refund", but the site answered with an error
Waited for the page to go quiet
A person took over
The person gave it back
! Asked for help with "Confirm the refund", but a person declined: "Not today"
! Was stopped while waiting for "Refunded"
! The script was stopped`, "HOST", strings.TrimPrefix(site, "http://")), "\n")
	var got []string
	viewer.Exec(fmt.Sprintf(`until("document.querySelectorAll('.step').length >= %d")`, len(want)))
	viewer.Decode(`js("[...document.querySelectorAll('.step')].reverse().map(step => (step.matches('.failed') ? '! ' : '') + step.querySelector('.words').textContent)")`, &got)
	slices.Sort(got[len(got)-2:]) // a stop ends the call and its script at once
	slices.Sort(want[len(want)-2:])
	if !slices.Equal(got, want) {
		t.Errorf("the steps read:\n%s", strings.Join(got, "\n"))
	}

	path := filepath.Join(t.TempDir(), "report.html")
	h.Must("session", "report", s.ID, "--out", path)
	report, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for place, text := range map[string]string{
		"dashboard": viewer.Exec(`js("document.querySelector('aside').innerText")`),
		"log":       h.Must("session", "log", s.ID, "--text"),
		"report":    strings.ReplaceAll(string(report), "&#34;", `"`),
	} {
		for _, line := range append(want, "A person stopped it") {
			if !strings.Contains(text, strings.TrimPrefix(line, "! ")) {
				t.Errorf("the %s lacks %s", place, line)
			}
		}
		if code := regexp.MustCompile(`\b[a-z]+_[a-z]+\b`).FindString(text); code != "" {
			t.Errorf("the %s has the code %s", place, code)
		}
	}
	if *screens != "" {
		viewer.Exec(fmt.Sprintf(`goto_url(%q)`, "file://"+path))
		takePictures(viewer, "report")
	}
}

func TestPastSessionsArePagedAndSearched(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveOrders))
	first := h.Start(site, "--name", "first")
	first.Exec(`fill_input('label=Note', '100% fragile'); save_routine('note', {'text': '100% fragile'})`)
	h.Must("session", "stop", first.ID)
	viewer := openDashboard(t, h)
	viewer.Exec(`reads("1–1 of 1")`)
	takePictures(viewer, "past-1")
	for i := range 25 {
		h.Must("session", "stop", h.Start("", "--name", fmt.Sprint("night-", i)).ID)
	}

	h.Must("routine", "run", "note", "--arg", "text=Ring twice")
	// Each step of this one works, and only the routine's check of what followed fails.
	broken := fmt.Sprintf("routine: 1\nname: refund\nsite: %s\nsteps:\n  - goto_url: /orders\n    expect: {address: /refunded}\n", site)
	if err := os.WriteFile(filepath.Join(h.Dir, "routines", "refund.yaml"), []byte(broken), 0o600); err != nil {
		t.Fatal(err)
	}
	if result := h.Run("routine", "run", "refund"); !strings.Contains(result.Stdout+result.Stderr, "unexpected_outcome") {
		t.Fatalf("the routine should fail its check: %+v", result)
	}
	export := filepath.Join(t.TempDir(), "replay.json")
	replay := strings.ReplaceAll(h.Must("session", "export", first.ID), site, site+"/moved")
	if err := os.WriteFile(export, []byte(replay), 0o600); err != nil {
		t.Fatal(err)
	}
	h.Run("pipeline", "run", export)
	stuck := h.Start(site, "--name", "payments")
	stuck.Fails(`click('text=Pay', timeout=1)`, "disabled")
	stuck.Exec(`look()`)
	h.Must("session", "stop", stuck.ID)

	const rows = `js("[...past.querySelectorAll('li')].slice(0, 4).map(row => row.querySelector('.state').textContent + ': ' + row.querySelector('.ending').textContent).join('\\n')")`
	viewer.Expect(`reads("1–20 of 30"); `+rows, `Failed: Last step: Could not click "Pay": it was disabled
Failed: The pipeline failed: the connection failed
Failed: The routine "refund" failed: the site did not respond as it did before
Ended well: The routine "note" finished`)
	takePictures(viewer, "past-30")
	viewer.Exec(`
press("Older"); reads("21–30 of 30"); reads("first")
assert js("older.disabled && past.querySelectorAll('li').length === 10")
press("Newer"); reads("1–20 of 30")
def finds(text, names):
    fill_input('label=Search past sessions', text)
    until(f"[...past.querySelectorAll('.agent')].map(name => name.textContent).join() === {names!r}")
finds('NIGHT-2', 'night-24,night-23,night-22,night-21,night-20,night-2')
finds('n_ght', ''); reads("No session matches.")
finds('0% fra', 'first')
click('#past a'); reads("Ended well"); reads('Typed into "Note"')`)
}
