package tab

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// maxKeptBody is how large a request's body may be for the tab to keep it. Chrome drops its own copy with the page.
const maxKeptBody = 16 << 10

// keptBody is the body that came with a request's event, if it is whole and small.
func keptBody(request network.Request) string {
	var body []byte
	for _, entry := range request.PostDataEntries {
		part, err := base64.StdEncoding.DecodeString(browser.OrZero(entry.Bytes))
		if err != nil || entry.Bytes == nil || len(body)+len(part) > maxKeptBody {
			return ""
		}
		body = append(body, part...)
	}
	return string(body)
}

// SentBody returns what was sent, or a note on why that is missing.
func (r *Request) SentBody(ctx context.Context) (text, note string, err error) {
	text = r.body
	if text == "" && r.hasBody {
		var reply struct {
			PostData      string
			Base64Encoded bool
		}
		err = r.channel.Send(network.NewGetRequestPostDataArgs(r.chromeID)).Wait(ctx, &reply)
		if err != nil {
			return "", "Chrome has not kept the request's body", unlessRefused(ctx, err)
		}
		text = decodedBody(reply.PostData, reply.Base64Encoded)
	}
	return strings.ToValidUTF8(text, "\ufffd"), "", nil
}

// AnswerBody returns the answer, or a note on why that is missing.
func (r *Request) AnswerBody(ctx context.Context) (text, note string, err error) {
	switch {
	case r.IsSocket():
		return "", "a WebSocket's messages are not kept", nil
	case r.Pending:
		return "", "the answer has not ended: ask again later", nil
	case r.redirected:
		return "", "a redirect has no body: see the request that follows", nil
	case r.Error != "" && r.Status == 0:
		return "", "no answer came", nil
	}
	var reply network.GetResponseBodyReply
	if err := r.channel.Send(network.NewGetResponseBodyArgs(r.chromeID)).Wait(ctx, &reply); err != nil {
		return "", "Chrome has not kept the answer's body; it drops large ones, and those of a page that it has left", unlessRefused(ctx, err)
	}
	text = decodedBody(reply.Body, reply.Base64Encoded)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Sprintf("the answer is %d bytes that are not text", len(text)), nil
	}
	return text, "", nil
}

// versionOf names the version of a stored PDF. It is "" for one that may have been made for this request.
func versionOf(response network.Response) string {
	if response.MimeType != "application/pdf" {
		return ""
	}
	sent, _ := response.Headers.Map() // Chrome wrote it
	headers := http.Header{}
	for name, value := range sent {
		headers.Set(name, value)
	}
	// Frameworks also give an ETag to what they make, but serve no ranges of it.
	if headers.Get("Accept-Ranges") != "bytes" {
		return ""
	}
	return cmp.Or(headers.Get("ETag"), headers.Get("Last-Modified"))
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
