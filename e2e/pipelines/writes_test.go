package pipelines

import (
	"fmt"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	. "github.com/webhelm/webhelm/internal/pipelinetest"
)

func postTo(url string) *Node {
	return N("post", "http::post", "url", url, "headers", map[string]any{}, "body", "x").Out("status", "headers", "body")
}

func TestHTTPNodesSendNoWriteWhereWritesAreLimited(t *testing.T) {
	t.Parallel()
	h, s := rig.Shared(t, rig.Headless), newSite(t, nil)
	for _, mode := range []string{"ask", "deny", "allow"} {
		r := run(t, h, Chain(N("get", "http::get", "url", s.origin+"/"+mode), postTo(s.origin+"/"+mode)), "--writes", mode)
		if refused := r.Error.Code == "write_denied"; refused == (mode == "allow") {
			t.Errorf("with %s the run gave %+v", mode, r)
		}
	}
	if got := fmt.Sprint(s.requests("")); got != "[GET /ask GET /deny GET /allow POST /allow \"x\"]" {
		t.Errorf("the server got %s", got)
	}
}
