package helper

import (
	"errors"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/trace"
)

// Done describes the call as one that went well.
func (n Narration) Done() string { return capitalise(n.phrase(n.wording().done)) }

// Outcome describes how the call ended. One that returned no error has failed all the same if it gave up, or led to an error page.
func (n Narration) Outcome(result any, err error) (words string, failed bool) {
	change, _ := result.(act.Change)
	if change.Value != nil {
		n.chosen = *change.Value
	}
	switch {
	case err != nil:
		return n.failure(err), true
	case result == any(false): // how some waits tell of their timeout
		return "Gave up " + n.phrase(n.wording().doing), true
	case change.Status != 0:
		return n.Done() + ", but " + StatusReason(change.Status), true
	case change.LoadError != "":
		return n.Done() + ", but " + NetworkReason(change.LoadError), true
	case change.Dialog != nil && change.Dialog.Message != "":
		return n.Done() + ", and the page said " + n.quote(n.withoutSecrets(change.Dialog.Message)), false
	}
	return n.Done(), false
}

func (n Narration) failure(err error) string {
	w, failure := n.wording(), fault.From(err)
	code, reason := failure.Code, Reason(failure)
	if status, ok := errors.AsType[*StatusError](err); ok {
		reason = StatusReason(status.Status)
	}
	if answer := n.answer(failure); w.do == "ask" && answer != "" {
		return n.Done() + ", but " + answer
	}
	refused := code == fault.WriteDenied || code == fault.WriteHeld || code == fault.Declined
	switch {
	case code == fault.NotFound && n.missing() != "":
		return "Could not find " + n.missing()
	case code == fault.NotFound && w.do == "choose":
		reason = "there is no such choice"
	case code == fault.StaleRef && n.sought() != "":
		return "Could not find " + n.sought() + ": " + reason
	case code == fault.Timeout && w.do == "wait":
		return "Gave up " + n.phrase(w.doing)
	case code == fault.Paused:
		return "Was paused while " + n.phrase(w.doing)
	case code == fault.Cancelled || code == fault.UnknownSession:
		return "Was stopped while " + n.phrase(w.doing)
	case refused && n.Traced != nil && n.Traced.Progress == trace.Acted:
		return n.Done() + ", but " + reason
	case code == fault.OutcomeUnknown:
		return "Tried to " + n.phrase(w.do) + ", but " + reason
	}
	return "Could not " + n.phrase(w.do) + ": " + reason
}

// answer says why a question to the person came to nothing, or is "".
func (n Narration) answer(failure *fault.Error) string {
	switch failure.Code {
	case fault.Declined:
		if _, reason, given := strings.Cut(failure.Cause, ": "); given {
			return "a person declined: " + n.quote(reason)
		}
		return "a person declined"
	case fault.Timeout, fault.WriteHeld:
		return "nobody answered in time"
	case fault.Unsupported:
		return "nobody was there to ask"
	}
	return ""
}

// Failure describes how something larger than a step has failed, such as "The script".
func Failure(subject string, failure *fault.Error) string {
	switch failure.Code {
	case fault.Cancelled, fault.UnknownSession:
		return subject + " was stopped"
	case fault.Timeout:
		return subject + " ran out of time"
	}
	return subject + " failed: " + Reason(failure)
}
