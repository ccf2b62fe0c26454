package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestThePersonDecidesOnWrites(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.ServeInvoices(t)
	s := h.Start(site.URL, "--writes", "ask", "--name", "payer")
	viewer := openDashboard(t, h)
	for _, step := range []struct{ script, person, want string }{
		{rig.PayInvoice, `reads("payer wants to make a change"); reads("Acme Paper Ltd"); reads("1 waiting for you"); press("Approve")`, "sent"},
		{rig.DeleteInvoice, `reads("Invoice 1042"); press("Decline"); type_text("Not that one"); press_key("Enter")`, "Not that one"},
		{rig.SearchInvoices, `press("This only reads: always")`, "sent"},
		{rig.SearchInvoices, `reads("Grants")`, "sent"},
		{rig.PayInvoice, `press("Allow this agent on this site until it stops")`, "sent"},
		{rig.DeleteInvoice, `click(".grants summary"); reads("payer may change anything")`, "sent"},
	} {
		wait := s.InBackground(step.script)
		viewer.Exec(step.person)
		if got := wait(); !strings.Contains(got, step.want) {
			t.Fatalf("after %s the agent got: %s", step.person, got)
		}
	}
	sent := []string{"POST /payments", "POST /search", "POST /search", "POST /payments", "DELETE /invoices/1042"}
	site.Received(t, sent...)

	viewer.Exec(`press_on(".grants li:last-child button"); until("document.querySelectorAll('.grants li').length === 1")`)
	wait := s.InBackground(rig.PayInvoice)
	viewer.Exec(`press("Decline"); press("Decline it")`)
	if got := wait(); !strings.Contains(got, "webhelm: declined: ") {
		t.Errorf("with the grant withdrawn, the agent got: %s", got)
	}
	site.Received(t, sent...)
}

func TestARuleRefusesAndARefusalGivesAGrant(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.ServeInvoices(t)
	s := h.Start(site.URL, "--name", "reader")
	viewer := openDashboard(t, h)
	viewer.Exec(fmt.Sprintf(`set_viewport(390, 800); click(".rules summary")
fill_input(".new-rule input", "not a site"); press_on(".new-rule [value=read]"); reads("is not a site")
fill_input(".new-rule input", %q); press_on(".new-rule [value=read]"); has(".rules li [value=read][aria-pressed=true]")`, site.URL+"/invoices"))
	s.Fails(rig.SearchInvoices, "write_denied")
	viewer.Exec(`reads("Refused changes"); click(".refusals summary"); reads("reader tried to make a change")
assert js("document.title") == "webhelm"
assert js("document.querySelector('main').scrollWidth <= innerWidth")
press("This only reads: always"); reads("Grants")`)
	s.Expect(rig.SearchInvoices, "sent")
	s.Fails(rig.PayInvoice, "write_denied")

	viewer.Exec(`press_on(".rules li [value=none]"); has(".rules li [value=none][aria-pressed=true]")`)
	s.Fails(fmt.Sprintf(`goto_url(%q)`, site.URL+"/again"), "host_not_allowed")
	viewer.Exec(`press("Remove"); until("!document.querySelector('.rules li')")`)
	s.Expect(fmt.Sprintf(`goto_url(%q); %s`, site.URL, rig.PayInvoice), "sent")
	site.Received(t, "POST /search", "POST /payments")
}
