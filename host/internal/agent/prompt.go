package agent

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/internal/llm"
	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
)

//go:embed instructions.md
var standingInstructions string

const (
	// maxResultBytes bounds one tool result.
	maxResultBytes = 24_000
	// historyBudget bounds the tool results of one request, about 50,000 tokens.
	historyBudget = 200_000
	smallResult   = 1_000
)

// instructions name the nodes and no more, so that the first request fits a small model's context.
func instructions() string {
	text, last := standingInstructions, ""
	for _, node := range nodes.All() {
		if node.Package() != last {
			last = node.Package()
			text += "\n" + last + "::"
		}
		text += " " + strings.TrimPrefix(node.Name, last+"::")
	}
	return text
}

// signatures lists those of a package's nodes, one a line.
func signatures(name string) (lines string) {
	for _, node := range nodes.All() {
		if node.Package() == strings.TrimSuffix(name, "::") {
			lines += node.Signature() + "\n"
		}
	}
	return lines
}

// opening is the start of a history: the task, and all that addMessages must
// not make the model forget.
func (r *record) opening() []json.RawMessage {
	items := []json.RawMessage{llm.UserMessage(r.State.Prompt)}
	var notes []string
	if r.StartURL != "" {
		notes = append(notes, "The task starts at "+r.StartURL+", which the browser tools already have open.")
	}
	if r.latestPipeline() != nil {
		notes = append(notes, "There is an earlier pipeline to build on: call getPreviousPipeline.")
	}
	if len(r.Deeds) > 0 {
		notes = append(notes, "Before the latest instruction you already began these actions. Look at the page before you repeat any:\n"+
			llm.Untrusted(strings.Join(r.Deeds, "\n")))
	}
	if notes != nil {
		items = append(items, llm.UserMessage(strings.Join(notes, "\n")))
	}
	for i, instruction := range r.State.AdditionalInstructions {
		if question, isAnswer := r.Questions[i]; isAnswer {
			items = append(items, llm.Item{Type: llm.Message, Role: "assistant", Content: question}.Raw())
		}
		items = append(items, llm.UserMessage(instruction))
	}
	return items
}

// withinBudget leaves out the text of old, large results. Every call keeps a
// result, since the API refuses one without.
func withinBudget(history []json.RawMessage) []json.RawMessage {
	sent, spent := slices.Clone(history), 0
	for i, raw := range slices.Backward(history) {
		item := llm.Parse(raw)
		spent += len(item.Output)
		if spent > historyBudget && len(item.Output) > smallResult {
			item.Output = "This old result was left out to save room."
			sent[i] = item.Raw()
		}
	}
	return sent
}

// clip cuts text at a character, and says how much is missing.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return fmt.Sprintf("%s… (%d more bytes)", text[:limit], len(text)-limit)
}
