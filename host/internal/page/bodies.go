package page

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/redact"
)

const (
	// maxKeptBody is how large a request's body may be for the tab to keep it. Chrome drops its own copy with the page.
	maxKeptBody       = 16 << 10
	maxTypedPasswords = 64
)

// RequestDetail is a request with its bodies.
type RequestDetail struct {
	Request
	RequestBody string `json:"request_body"`
	Body        string `json:"body"`
	// Note says why a body is missing.
	Note string `json:"note,omitempty"`
}

// Request returns one of Requests with a part of each body, less passwords and other credentials.
func (r Reader) Request(ctx context.Context, id int, part Excerpt) (detail RequestDetail, err error) {
	t := r.tab
	found := t.network.matching(func(request *Request) bool { return request.ID == id })
	if len(found) == 0 {
		return detail, fault.New(fault.NotFound, "this tab has no request %d", id).Then("take an id from network_requests()")
	}
	detail.Request = found[0]
	var sent, answer, sentNote, answerNote string
	var passwords redact.Passwords
	err = t.read(ctx, readTimeout, func(ctx context.Context) (err error) {
		if sent, sentNote, err = detail.sentBody(ctx); err != nil {
			return err
		}
		if answer, answerNote, err = detail.answerBody(ctx); err != nil {
			return err
		}
		passwords, err = t.passwords(ctx)
		return err
	})
	if err != nil {
		return RequestDetail{}, err
	}
	detail.URL, sent = passwords.Body(detail.URL), passwords.Body(sent)
	if detail.Status >= http.StatusBadRequest {
		answer = passwords.Refusal(answer)
	} else {
		answer = passwords.Body(answer)
	}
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

// passwords are those that were typed in the tab, and those that its fields hold now, whoever put them there.
func (t *Tab) passwords(ctx context.Context) (redact.Passwords, error) {
	all := t.frames.matching(func(*frame) bool { return true })
	held, err := inFrames(ctx, t.frames, all, func(ctx context.Context, doc *document) (values []string, err error) {
		err = doc.call(ctx, "passwords", nil, &values)
		return values, err
	})
	passwords := append(slices.Concat(held...), t.network.typedPasswords()...)
	// The longest goes first, or a part of it would leave the rest to be read.
	slices.SortFunc(passwords, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return passwords, err
}

// keptBody is the body that came with a request's event, if it is whole and small.
func keptBody(request network.Request) string {
	var body []byte
	for _, entry := range request.PostDataEntries {
		part, err := base64.StdEncoding.DecodeString(orZero(entry.Bytes))
		if err != nil || entry.Bytes == nil || len(body)+len(part) > maxKeptBody {
			return ""
		}
		body = append(body, part...)
	}
	return string(body)
}

func (r *Request) sentBody(ctx context.Context) (text, note string, err error) {
	text = r.body
	if text == "" && r.hasBody {
		var reply struct {
			PostData      string
			Base64Encoded bool
		}
		err = r.channel.Send(network.NewGetRequestPostDataArgs(r.id)).Wait(ctx, &reply)
		if err != nil {
			return "", "Chrome has not kept the request's body", unlessRefused(ctx, err)
		}
		text = decodedBody(reply.PostData, reply.Base64Encoded)
	}
	return strings.ToValidUTF8(text, "\ufffd"), "", nil
}

func (r *Request) answerBody(ctx context.Context) (text, note string, err error) {
	switch {
	case r.Pending:
		return "", "the answer has not ended: ask again later", nil
	case r.redirected:
		return "", "a redirect has no body: see the request that follows", nil
	case r.Error != "" && r.Status == 0:
		return "", "no answer came", nil
	}
	var reply network.GetResponseBodyReply
	if err := r.channel.Send(network.NewGetResponseBodyArgs(r.id)).Wait(ctx, &reply); err != nil {
		return "", "Chrome has not kept the answer's body; it drops large ones, and those of a page that it has left", unlessRefused(ctx, err)
	}
	text = decodedBody(reply.Body, reply.Base64Encoded)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Sprintf("the answer is %d bytes that are not text", len(text)), nil
	}
	return text, "", nil
}

func decodedBody(body string, encoded bool) string {
	if !encoded {
		return body
	}
	plain, _ := base64.StdEncoding.DecodeString(body) // Chrome wrote it
	return string(plain)
}

// unlessRefused passes over Chrome's refusal, and the end of the frame that made the request.
func unlessRefused(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return nil
	}
	return browser.Cause(ctx, err)
}
