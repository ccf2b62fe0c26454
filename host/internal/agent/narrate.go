package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/llm"
)

const (
	maxNarrationWords = 17
	narrationTimeout  = 15 * time.Second
	narrationRules    = "You write one status line for a person who watches a browser agent. Say in plain words, " +
		"in under 18 words, what it is about to do or has just done. No selectors, quotes or preamble."
)

// narrate has the status model describe a browser call. It is told neither
// what is typed nor what the page says. After a failure the run goes on without it.
func (r *run) narrate(ctx context.Context, call llm.Item, moment string) {
	if !r.narrating {
		return
	}
	var target struct{ URL, Selector string }
	_ = json.Unmarshal([]byte(call.Arguments), &target) // the tool reports bad arguments
	models := r.request.Options.Models
	limited, cancel := context.WithTimeout(ctx, narrationTimeout)
	defer cancel()
	reply, err := r.model.Respond(limited, llm.Request{
		Model:        cmp.Or(models.Status, models.Analyze, models.Generate, models.Agent, llm.FallbackModel),
		Instructions: narrationRules, NoRetries: true,
		Input: []json.RawMessage{llm.UserMessage(fmt.Sprintf("The tool %s(%s) %s.", call.Name, clip(target.URL+target.Selector, 300), moment))},
	})
	r.count(reply.Usage)
	if err != nil {
		slog.Warn("narration stopped", "conversation", r.ID, "error", err)
		r.narrating = false
	} else if words := strings.Fields(reply.Text); len(words) > 0 {
		r.say("Progress: " + strings.Join(words[:min(len(words), maxNarrationWords-1)], " ")) // the prefix is a word too
	}
}
