package chatgpt

import (
	"cmp"
	"context"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

type triggerResult struct {
	Status          string      `json:"status"`
	SubmissionState string      `json:"submissionState"`
	URL             string      `json:"url,omitempty"`
	ConversationID  string      `json:"conversationId,omitempty"`
	Reason          string      `json:"reason,omitempty"`
	Retryable       *bool       `json:"retryable,omitempty"`
	Diagnostic      *diagnostic `json:"diagnostic,omitempty"`
	Retention       *tally      `json:"retention,omitempty"`
}

// diagnostic explains a failure in webhelm's own words, so that it cannot
// quote the prompt.
type diagnostic struct {
	Code       fault.Code `json:"code"`
	Message    string     `json:"message"`
	Screenshot string     `json:"screenshot,omitempty"`
}

func trigger(request site.Request) (site.Step, error) {
	config, args := shape.Lenient("", request.Settings), shape.Lenient("", request.Args)
	s := readSettings(config)
	prompt := cmp.Or(args.Text("prompt", maxPromptChars), s.Trigger.Prompt)
	if prompt == "" {
		args.Fail("prompt", "is required, as an argument or as trigger.prompt")
	}
	if err := site.Invalid(append(config.Issues(), args.Issues()...)); err != nil {
		return nil, err
	}
	origin, err := originOf(request)
	return func(ctx context.Context, visit site.Visit) (site.Outcome, error) {
		t := newTab(visit, origin)
		to, retention, err := t.openTarget(ctx, s)
		if err != nil && !isUnavailable(err) {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
		var sent delivery
		if err == nil {
			sent, err = t.send(ctx, to, prompt, Patience{Answer: readyTimeout, Ready: readyTimeout})
		}
		result := describe(sent, err)
		result.Retention = retention
		failure := fault.From(err)
		if failure != nil {
			result.Diagnostic = &diagnostic{failure.Code, failure.Error(), visit.Screenshot(ctx)}
		}
		return site.Outcome{Value: result, Failure: failure}, nil
	}, err
}

// isUnavailable tells a site that cannot be used just now from a target that
// is wrong.
func isUnavailable(err error) bool {
	switch fault.CodeOf(err) {
	case fault.AuthenticationRequired, fault.ChallengeRequired, fault.RateLimited, fault.NavigationFailed:
		return true
	}
	return false
}

func describe(sent delivery, err error) triggerResult {
	switch {
	case err == nil:
		return triggerResult{Status: "triggered", SubmissionState: "submitted", URL: sent.url, ConversationID: sent.conversation}
	case !sent.clicked:
		return triggerResult{Status: "unavailable", SubmissionState: "not_sent", Reason: "PRE_SEND_NOT_READY", Retryable: new(true)}
	}
	result := triggerResult{Status: "ambiguous", SubmissionState: "unknown", Reason: "SEND_OUTCOME_UNKNOWN", Retryable: new(false)}
	if sent.shown && sent.conversation == "" {
		result.Reason = "CONVERSATION_ID_NOT_CONFIRMED"
	}
	return result
}

// openTarget checks the Project's source, applies retention and opens the
// place to write in. It goes there by URL, because overlays can intercept the
// sidebar's new-chat button.
func (t tab) openTarget(ctx context.Context, s settings) (to place, retention *tally, err error) {
	to.conversation = s.reused()
	if s.Project.Enabled {
		to.project, err = t.findProject(ctx, s.Project.Name)
		if err != nil {
			return to, nil, err
		}
	}
	if source := s.Project.RequiredSourceName; source != "" {
		if err := t.requireSource(ctx, to.project, source); err != nil {
			return to, nil, err
		}
	}
	if s.Cleanup.Enabled {
		retention, err = t.retain(ctx, to, s.Cleanup.MaxConversations)
		if err != nil {
			return to, nil, err
		}
	}
	return to, retention, t.open(ctx, to.path())
}
