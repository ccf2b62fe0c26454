package tab

import (
	"net/http"

	"github.com/webhelm/webhelm/host/internal/write"
)

// FailedWrite is true of a write of any type that was refused by its server, or met a network error.
// One that was held and never sent is pending or aborted, and so is not.
func (r *Request) FailedWrite() bool {
	if r.Status < http.StatusBadRequest && (r.Error == "" || r.Error == "net::ERR_ABORTED") {
		return false
	}
	return write.Request{Method: r.Method, URL: r.URL, Type: r.Type, Body: r.body, Partial: r.hasBody && r.body == ""}.IsWrite()
}
