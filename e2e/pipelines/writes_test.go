package pipelines

import (
	"fmt"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func TestHTTPNodesSendNoWriteWhereWritesAreLimited(t *testing.T) {
	t.Parallel()
	h, s := rig.Shared(t, rig.Headless), newSite(t, nil)
	for _, mode := range []string{"ask", "deny", "allow"} {
		r := run(t, h, Chain(N("get", "http::get", "url", s.origin+"/"+mode), N("post", "http::post", "url", s.origin+"/"+mode)), "--writes", mode)
		if refused := r.Error.Code == "write_denied"; refused == (mode == "allow") {
			t.Errorf("with %s the run gave %+v", mode, r)
		}
	}
	if got := fmt.Sprint(s.requests("")); got != "[GET /ask GET /deny GET /allow POST /allow]" {
		t.Errorf("the server got %s", got)
	}
}
