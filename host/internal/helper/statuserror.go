package helper

import (
	"net/http"
	"strconv"
	"strings"
)

// StatusError is http_get's http_error with the response, from which Python makes urllib's HTTPError.
type StatusError struct {
	Asked   string      `json:"-"`
	URL     string      `json:"url"`
	Status  int         `json:"status"`
	Reason  string      `json:"reason"`
	Headers [][2]string `json:"headers"`
	Body    string      `json:"body"`
}

func newStatusError(asked string, response *http.Response, body string) *StatusError {
	_, reason, _ := strings.Cut(response.Status, " ")
	e := &StatusError{Asked: asked, URL: response.Request.URL.String(), Status: response.StatusCode, Reason: reason, Body: body}
	for name, values := range response.Header {
		if name == "Content-Encoding" || name == "Content-Length" { // the body has been decoded
			continue
		}
		for _, value := range values {
			e.Headers = append(e.Headers, [2]string{name, value})
		}
	}
	return e
}

func (e *StatusError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the error as every other front reports it.
func (e *StatusError) Unwrap() error {
	return cannotGet(e.Asked, strings.TrimSpace(strconv.Itoa(e.Status)+" "+e.Reason))
}

// PythonDetail is what a script's exception gets besides the code.
func (e *StatusError) PythonDetail() any { return e }

// Rewrite returns a copy with all its text passed through change.
func (e *StatusError) Rewrite(change func(string) string) *StatusError {
	changed := &StatusError{Asked: change(e.Asked), URL: change(e.URL), Status: e.Status, Reason: change(e.Reason), Body: change(e.Body)}
	for _, header := range e.Headers {
		changed.Headers = append(changed.Headers, [2]string{header[0], change(header[1])})
	}
	return changed
}
