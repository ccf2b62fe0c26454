package extension

import (
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	grantReads = "This only reads: always"
	grantSite  = "Allow this agent on this site until it stops"
)

func TestApprovals(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		both:     scenes{aWriteIsApprovedOrDeclined},
		managed:  scenes{approveIsNotPressedByAccident, grantsAreGivenAndWithdrawn, aRefusalOutlastsItsSession},
		personal: scenes{aNotificationReviewsOrDeclines, aSiteGetsARule},
	})
}

func says(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if unwanted, negated := strings.CutPrefix(want, "!"); strings.Contains(output, unwanted) == negated {
			t.Errorf("want %s in:\n%s", want, output)
		}
	}
}

func aWriteIsApprovedOrDeclined(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	s := d.Start(site.URL, "--writes", "ask", "--name", "payer")
	d.Start(site.URL)
	wait := s.InBackground(strings.Replace(rig.PayInvoice, "Acme Paper Ltd", `<b>Acme\u202e</b>`, 1))
	d.sees(t, notifications, "1")
	d.sees(t, `await chrome.action.getBadgeText({})`, "1")
	popup := d.browser.OpenPopup(t)
	popup.Shows("payer wants to make a change", site.Host, `"Send payment"`, "<b>Acme</b>", "1280.00", "by agent", "min left", "Needs you")
	rig.Eventually(t, "the picture is drawn", func() bool {
		return popup.Eval(`document.querySelector('#prompts canvas').getContext('2d').getImageData(5, 5, 1, 1).data[3]`) == "255"
	})
	says(t, popup.Eval(`document.body.innerText`), "!csrf_token", "!Done")
	popup.Press(s.ID, "2 more fields")
	popup.Shows("csrf_token", "hidden")
	says(t, popup.Eval(`document.body.textContent`), "!9f8e7d6c")
	site.Received(t)
	popup.Press(s.ID, "Approve")
	equal(t, wait(), "sent")
	site.Received(t, "POST /payments")
	d.sees(t, notifications, "0")

	wait = s.InBackground(rig.DeleteInvoice)
	popup.Shows("payer wants to delete something", "Invoice 1042", "/invoices/1042")
	says(t, popup.Eval(`document.body.innerText`), "!"+grantReads)
	popup.Press(s.ID, "Decline")
	rig.Eventually(t, "the reason has the focus", func() bool { return popup.Eval(`document.activeElement.localName`) == "input" })
	popup.Call("Input.insertText", map[string]any{"text": "It is not paid yet"})
	popup.Press(s.ID, "Decline it")
	says(t, wait(), "webhelm: declined: ", "It is not paid yet")
	site.Received(t, "POST /payments")
}

func approveIsNotPressedByAccident(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	first, second := d.Start(site.URL, "--writes", "ask"), d.Start(site.URL, "--writes", "ask")
	popup := d.browser.OpenPopup(t)
	// Notes whether each Approve was disabled when it appeared, and each time that it is disabled again.
	popup.Eval(`void (globalThis.seen = [], new MutationObserver((changes) => {
		for (const { target, addedNodes, oldValue } of changes) {
			for (const node of addedNodes) if (node.querySelector?.('.approve')) seen.push('new ' + node.querySelector('.approve').disabled);
			if (target.matches('.approve') && oldValue === null) seen.push('disabled');
		}
	}).observe(prompts, { subtree: true, childList: true, attributeFilter: ['disabled'], attributeOldValue: true }))`)
	waitForFirst := first.InBackground(rig.DeleteInvoice)
	request := first.AwaitRequest()
	waitForSecond := second.InBackground(rig.PayInvoice)
	approve := fmt.Sprintf(`document.querySelector('[data-session="%s"] .approve')`, second.ID)
	rig.Eventually(t, "the second can be approved", func() bool { return popup.Eval(`%s?.disabled`, approve) == "false" })
	says(t, popup.Eval(`seen.splice(0).join()`), "new true", "!new false")
	equal(t, popup.Eval(`Boolean(document.activeElement.closest('#prompts'))`), "false")

	popup.Eval(`(%s.click(), %[1]s.focus({ preventScroll: true }))`, approve)
	popup.Call("Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
	first.Answer(request, "decline", "")
	says(t, waitForFirst(), "declined")
	rig.Eventually(t, "the one that moved was disabled", func() bool { return popup.Eval(`seen.includes('disabled')`) == "true" })
	site.Received(t)
	popup.Press(second.ID, "Approve")
	equal(t, waitForSecond(), "sent")
	site.Received(t, "POST /payments")
}

func grantsAreGivenAndWithdrawn(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	s := d.Start(site.URL, "--writes", "ask", "--name", "payer")
	popup := d.browser.OpenPopup(t)
	for _, step := range []struct{ script, grant string }{{rig.SearchInvoices, grantReads}, {rig.PayInvoice, grantSite}} {
		wait := s.InBackground(step.script)
		popup.Press(s.ID, step.grant)
		equal(t, wait(), "sent")
		s.Expect(step.script, "sent")
	}
	sent := []string{"POST /search", "POST /search", "POST /payments", "POST /payments"}
	site.Received(t, sent...)

	popup.Press("", "Grants")
	popup.Shows("Only reads, on "+site.Host, "payer may change anything on "+site.Host)
	for _, left := range []string{"1", "0"} {
		popup.Press("", "Withdraw")
		rig.Eventually(t, "the grant has gone", func() bool { return popup.Eval(`document.querySelectorAll('.grants li').length`) == left })
	}
	wait := s.InBackground(rig.SearchInvoices)
	s.Answer(s.AwaitRequest(), "decline", "")
	says(t, wait(), "declined")
	site.Received(t, sent...)
}

func aRefusalOutlastsItsSession(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	s := d.Start(site.URL, "--writes", "deny", "--name", "reader")
	s.Fails(rig.SearchInvoices, "write_denied")
	s.Fails(rig.DeleteInvoice, "write_denied")
	d.sees(t, `await chrome.action.getTitle({})`, "webhelm: 1 session")
	d.sees(t, notifications, "0")
	d.stop(s)

	popup := d.browser.OpenPopup(t)
	popup.Press("", "Refused changes")
	popup.Shows("reader tried to make a change", "reader tried to delete something")
	says(t, popup.Eval(`document.body.innerText`), "!Approve", "!"+grantSite)
	popup.Press(s.ID, grantReads)
	rig.Eventually(t, "one refusal is left", func() bool { return popup.Eval(`document.querySelectorAll('.refusals li').length`) == "1" })
	popup.Press(s.ID, "Dismiss")
	rig.Eventually(t, "none is left", func() bool { return len(s.Inbox().Refusals) == 0 })
	d.Start(site.URL, "--writes", "deny").Expect(rig.SearchInvoices, "sent")
	site.Received(t, "POST /search")
}

func aNotificationReviewsOrDeclines(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	wait := d.Start(site.URL, "--writes", "ask").InBackground(rig.DeleteInvoice)
	d.sees(t, notifications, "1")
	// The desktop draws a notification, so its buttons are pressed by their event.
	const press = `void chrome.notifications.onButtonClicked.dispatch(Object.keys(await chrome.notifications.getAll())[0], %d)`
	d.browser.InWorker(t, press, 0)
	d.browser.AwaitPopup(t).Shows("wants to delete something")
	d.browser.InWorker(t, press, 1)
	says(t, wait(), "declined")
	site.Received(t)
}

func aSiteGetsARule(t *testing.T, d *desk) {
	site := rig.ServeInvoices(t)
	s := d.Start(site.URL)
	id := d.browser.InWorker(t, `(await chrome.tabs.create({ url: %q })).id`, site.URL+"/mine")
	d.sees(t, `(await chrome.tabs.get(`+id+`)).status`, "complete")
	popup := d.browser.OpenPopup(t)
	popup.Shows("Agents on "+site.Host, "No rule")
	popup.Press("site", "Read only")
	popup.Chosen("site", "Read only")
	s.Fails(rig.DeleteInvoice, "write_denied")

	popup.Press("", "Site rules")
	popup.Press(site.Host, "No agents")
	popup.Chosen("site", "No agents")
	s.Fails(fmt.Sprintf(`goto_url(%q)`, site.URL+"/again"), "host_not_allowed")
	popup.Press(site.Host, "Remove")
	popup.Chosen("site", "")

	add := func(text string) {
		popup.Eval(`document.querySelector('.new-rule input').select()`)
		popup.Call("Input.insertText", map[string]any{"text": text})
		popup.Press("new rule", "Ask first")
	}
	add("no such site")
	popup.Shows(`"no such site" is not a site`)
	add("https://www.Billing.localhost/invoices?page=2")
	popup.Shows("Ask first, as on billing.localhost")
	equal(t, popup.Eval(`document.querySelector('.new-rule input').value`), "")
	popup.Press("billing.localhost", "Remove")
	popup.Shows("No rule")
	s.Expect(fmt.Sprintf(`goto_url(%q); %s`, site.URL, rig.DeleteInvoice), "sent")
	site.Received(t, "DELETE /invoices/1042")
}

func TestABrowserAsksFirstWhenFirstSwitchedOn(t *testing.T) {
	t.Parallel()
	d, site := newDesk(t, rig.PersonalAsking), rig.ServeInvoices(t)
	s := d.Start(site.URL)
	wait := s.InBackground(rig.PayInvoice)
	popup := d.browser.OpenPopup(t)
	popup.Chosen("writes", "Ask first")
	popup.Press(s.ID, "Approve")
	equal(t, wait(), "sent")

	// A change binds the session that is running.
	popup.Press("writes", "Read only")
	popup.Chosen("writes", "Read only")
	s.Fails(rig.DeleteInvoice, "write_denied")
	popup.Press("writes", "Freely")
	popup.Chosen("writes", "Freely")
	s.Expect(rig.SearchInvoices, "sent")
	site.Received(t, "POST /payments", "POST /search")
}
