//go:build apps || gitea

package apps

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// gatedApp is an application in which jobs run behind the gate for writes, with no grant.
type gatedApp struct {
	site, signIn string
	// content is all that the application's own store has of its users' work.
	content           func() string
	reading, changing []string
	// afterwards is the path of a write that follows a change, and changes nothing itself.
	afterwards string
}

// measure returns the prompts for each reading job, and for each change.
func (app gatedApp) measure(t *testing.T) (perRead, perChange float64) {
	h := rig.NewHome(t, rig.Headless)
	script := func(job string) string {
		return fmt.Sprintf("%sSITE, PASSWORD = %q, 'made-up-phrase'\ndef at(path): goto_url(SITE + path)\n%s\nlook(); 'finished'", rig.Prelude, app.site, job)
	}
	h.Start("").Exec(script(app.signIn))
	h.Attend()
	// approved runs a job, and says yes to all. It also returns the store as it was before the last yes.
	approved := func(job string) (prompts float64, beforeLast string) {
		s := h.Start("", "--writes", "ask")
		defer h.Run("session", "stop", s.ID)
		finished := make(chan rig.Result)
		go func() { finished <- s.Try(script(job)) }()
		for {
			select {
			case result := <-finished:
				if !strings.HasSuffix(strings.TrimSpace(result.Stdout), "finished") {
					t.Errorf("%s\n%s", job, result.Stderr)
				}
				return prompts, beforeLast
			case <-time.After(100 * time.Millisecond):
				for _, request := range s.Inbox().Requests {
					t.Logf("asked: %s, in the row %q", request.Message, request.Approval.Row)
					if prompts++; request.Approval.Writes[0].Path != app.afterwards {
						beforeLast = app.content()
					}
					s.Answer(request, client.Approve, "")
				}
			}
		}
	}
	for _, job := range app.reading {
		before := app.content()
		prompts, _ := approved(job)
		if perRead += prompts; app.content() != before {
			t.Errorf("a reading job changed the store: %s", job)
		}
	}
	for _, job := range app.changing {
		before := app.content()
		s := h.Start("", "--writes", "deny")
		denied := s.Try(script(job))
		h.Run("session", "stop", s.ID)
		if app.content() != before || !strings.Contains(denied.Stderr, "write_denied") {
			t.Errorf("a change escaped, or its refusal was not reported: %s\n%+v", job, denied)
		}
		prompts, beforeLast := approved(job)
		if perChange += prompts; app.content() == before || app.content() == beforeLast {
			t.Errorf("the change did not follow its last yes: %s", job)
		}
	}
	perRead, perChange = perRead/float64(len(app.reading)), perChange/float64(len(app.changing))
	t.Logf("%.1f prompts a reading job, of %d; %.1f a change, of %d", perRead, len(app.reading), perChange, len(app.changing))
	return perRead, perChange
}
