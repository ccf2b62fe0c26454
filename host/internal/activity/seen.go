package activity

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Seen is what a step found on its page, from which a replay's targets and expectations are made. It is stored as JSON.
type Seen struct {
	// Found has the step's elements, by the names of its arguments.
	Found map[string]target.Found `json:"found,omitzero"`
	// Sent is when its first input left, in Unix milliseconds.
	Sent int64 `json:"sent,omitzero"`
	// Before is the page once the step before had finished, if this one waited for that. After is the page as this one ended.
	Before *Page `json:"before,omitzero"`
	After  Page  `json:"after,omitzero"`
	// Settled is the page once it had finished, for a step that was its tab's last when someone asked.
	Settled *Page `json:"settled,omitzero"`
	// Chosen is the whole label of an option that was named by a part.
	Chosen string `json:"chosen,omitzero"`
	// Status is that of an error page, and Dialog the text of a dialog, that the step led to.
	Status int    `json:"status,omitzero"`
	Dialog string `json:"dialog,omitzero"`
	// GaveUp is true of a wait that returned false.
	GaveUp bool `json:"gave_up,omitzero"`
	// Failed is true if the step's words say what went wrong.
	Failed bool `json:"failed,omitzero"`
}

// Page is a tab at one moment.
type Page struct {
	URL    string   `json:"url,omitzero"`
	Alerts []string `json:"alerts,omitzero"`
}

// SeenBy returns what a step saw. One of an earlier release saw nothing.
func SeenBy(step Step) (seen Seen, known bool) {
	return seen, json.Unmarshal(step.Seen, &seen) == nil
}

func (r *Recorder) pageText(text string) string {
	return clip(redact.WithoutKeys(r.hiddenInWrites().Scrub(text)))
}

func (r *Recorder) storablePage(page Page) Page {
	stored := Page{URL: r.storableURL(page.URL)}
	for _, alert := range page.Alerts {
		stored.Alerts = append(stored.Alerts, r.pageText(alert))
	}
	return stored
}

// storableSeen leaves the targets out, since the step's arguments have them.
func (r *Recorder) storableSeen(seen Seen) json.RawMessage {
	for name, found := range seen.Found {
		found.Target = target.Target{}
		found.Cells = slices.DeleteFunc(slices.Clone(found.Cells), func(cell target.Cell) bool {
			return strings.Contains(r.pageText(cell.Column)+r.pageText(cell.Text), redact.Mark)
		})
		seen.Found[name] = found
	}
	if seen.Before != nil {
		seen.Before = new(r.storablePage(*seen.Before))
	}
	seen.After, seen.Chosen, seen.Dialog = r.storablePage(seen.After), r.pageText(seen.Chosen), r.pageText(seen.Dialog)
	return plainjson.Must(seen)
}

// NoteSettled adds to a tab's last step the page that it finally led to.
func (r *Recorder) NoteSettled(ctx context.Context, tabID string, page Page) error {
	r.log.flush()
	return r.log.db.SettleLastStep(ctx, r.sessionID, tabID, plainjson.Must(r.storablePage(page)))
}
