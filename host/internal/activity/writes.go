package activity

import (
	"encoding/json"
	"time"

	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Verdict is what the gate did with a write. Verdicts are stored, so their text must not change.
type Verdict string

// A write that met no gate has no verdict. Held gives way to one of the others.
const (
	Held Verdict = "held"
	// These were sent: at the person's yes, by a grant, or by the person while they had control.
	Approved Verdict = "approved"
	Granted  Verdict = "granted"
	ByPerson Verdict = "by_person"
	// These were not: refused unasked, declined, unanswered for too long, replaced by a retry, or given up with their page.
	Denied   Verdict = "denied"
	Declined Verdict = "declined"
	Expired  Verdict = "expired"
	Replaced Verdict = "replaced"
	Dropped  Verdict = "dropped"
)

// Decision is one verdict on one write.
type Decision struct {
	// Key is the same for all decisions on a write. It is Chrome's id of the request in the Network domain, if it has one.
	Key string
	// Began is when the page sent it.
	Began   time.Time
	Tab     string
	Write   write.Description
	Verdict Verdict
	// Reason is the person's, for Declined.
	Reason string
}

// Decide logs a verdict. It does not block.
func (r *Recorder) Decide(d Decision) {
	news := store.Write{
		SessionID: r.sessionID, Key: d.Key, Step: r.stepAt(d.Began, d.Tab), Time: d.Began,
		ByPerson: d.Verdict == ByPerson, Verdict: string(d.Verdict), DecidedAt: time.Now(),
	}
	r.log.addNews(func() (store.Write, bool) {
		news.Description, news.Reason = r.storable(d.Write, news.ByPerson), clip(r.Scrub(d.Reason))
		return news, true
	})
}

// maxWriteBytes bounds the names and values that are stored of one write.
const maxWriteBytes = 8 << 10

// hiddenInWrites includes the answers to prompts, since a page sends those on.
func (r *Recorder) hiddenInWrites() redact.Passwords {
	return append(r.passwords(), r.typed.From(redact.Answer)...)
}

// storable keeps nothing of what the person sent but its address.
func (r *Recorder) storable(d write.Description, byPerson bool) json.RawMessage {
	if byPerson {
		d.Operation, d.Fields, d.More = "", nil, d.More+len(d.Fields)
	}
	hidden := r.hiddenInWrites().Blotter()
	all, room := d.Fields, maxWriteBytes
	d.Operation, d.Fields = hidden.Blot(d.Operation), nil
	for _, field := range all {
		if field.Value = hidden.Blot(field.Value); r.Resumed && !field.Typed {
			field.Value = redact.Mark
		}
		if room -= len(field.Name) + len(field.Value); room >= 0 {
			d.Fields = append(d.Fields, field)
		}
	}
	d.More += len(all) - len(d.Fields)
	return plainjson.Must(d)
}
