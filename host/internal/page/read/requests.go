package read

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// RequestDetail is a request with its bodies.
type RequestDetail struct {
	tab.Request
	RequestBody string `json:"request_body"`
	Body        string `json:"body"`
	// Note says why a body is missing.
	Note string `json:"note,omitempty"`
}

// Request returns one of Requests with a part of each body, less passwords and other credentials.
func Request(ctx context.Context, t *page.Tab, id int, part Excerpt) (detail RequestDetail, err error) {
	found := t.Network.Matching(func(request *tab.Request) bool { return request.ID == id })
	if len(found) == 0 {
		return detail, fault.New(fault.NotFound, "this tab has no request %d", id).Then("take an id from network_requests()")
	}
	detail.Request = found[0]
	var sent, answer, sentNote, answerNote string
	var passwords redact.Passwords
	err = t.Run(ctx, tab.DefaultTimeout, func(ctx context.Context) (err error) {
		if sent, sentNote, err = detail.SentBody(ctx); err != nil {
			return err
		}
		if answer, answerNote, err = detail.AnswerBody(ctx); err != nil {
			return err
		}
		passwords, err = knownPasswords(ctx, t)
		return err
	})
	if err != nil {
		return RequestDetail{}, err
	}
	detail.URL, sent = passwords.Body(detail.URL), passwords.Body(sent)
	whole := answer
	if detail.Status >= http.StatusBadRequest {
		answer = passwords.Refusal(whole)
	} else {
		answer = passwords.Body(whole)
	}
	t.Typed.NoteBlotted(whole, answer)
	detail.Note = strings.Trim(sentNote+"; "+answerNote, "; ")
	// One start serves both bodies, so it may lie past the end of the shorter.
	within := func(text string) (string, error) {
		return Excerpt{min(part.Start, utf8.RuneCountInString(text)), part.MaxChars}.Of(text)
	}
	if detail.RequestBody, err = within(sent); err == nil {
		detail.Body, err = within(answer)
	}
	return detail, err
}

var passwordsInFields = world.Define[none, []string]("passwords")

// knownPasswords are those that were typed in the session, and those that the tab's fields have now, whoever put them there.
func knownPasswords(ctx context.Context, t *page.Tab) (redact.Passwords, error) {
	all := t.Frames.All()
	inFields, err := world.InFrames(ctx, t.Docs, all, func(ctx context.Context, doc *world.Document) ([]string, error) {
		return passwordsInFields.Call(ctx, doc, none{})
	})
	return append(slices.Concat(inFields...), typedIn(t)...), err
}

func typedIn(t *page.Tab) redact.Passwords {
	return t.Typed.From(redact.Secret, redact.Field, redact.Person, redact.PersonSecret)
}

// Requests returns the latest requests, oldest first.
func Requests(t *page.Tab) []tab.Request {
	requests, blotter := t.Network.Matching(func(*tab.Request) bool { return true }), typedIn(t).Blotter()
	for i := range requests {
		requests[i].URL = redact.Addresses(blotter.Blot(requests[i].URL))
	}
	return requests
}
