package inbox

import (
	"context"
	"slices"
)

// Tell lists a notice until the person answers Done. It replaces an earlier one on the same subject.
func (i *Inbox) Tell(subject, title, message string) {
	i.Retract(subject)
	i.Post(Request{Agent: title, Message: message, notice: subject}, func(context.Context, Answer) error { return nil })
}

// Retract takes out the notice on a subject, if there is one.
func (i *Inbox) Retract(subject string) {
	notices := i.Notices()
	if at := slices.IndexFunc(notices, func(r Request) bool { return r.notice == subject }); at >= 0 {
		i.Withdraw(notices[at].ID)
	}
}

// Notices lists what the person is told of work that has ended, oldest first. They belong to no session or browser.
func (i *Inbox) Notices() []Request { return i.matching(Request.IsNotice) }

// IsNotice reports whether nothing waits for the answer.
func (r Request) IsNotice() bool { return r.notice != "" }
