package fault

// Platforms and the harness.
const (
	// UnknownPlatform means that no platform has that name or alias.
	UnknownPlatform Code = "unknown_platform"
	// UnknownAction means that the platform has no such action.
	UnknownAction Code = "unknown_action"
	// InvalidManifest means that a platform's `manifest.yaml` is malformed.
	InvalidManifest Code = "invalid_manifest"
	// InvalidConfig means that an action's or a profile's config breaks a rule. Nothing was changed or sent.
	InvalidConfig Code = "invalid_config"
	// UnrecognisedMarkup means that a site's page is not as webhelm knows it. The error names a screenshot.
	UnrecognisedMarkup Code = "unrecognised_markup"
	// AuthenticationRequired means that the browser is not logged in to the site.
	AuthenticationRequired Code = "authentication_required"
	// ChallengeRequired means that the site asks for a check that only a person may complete.
	ChallengeRequired Code = "challenge_required"
	// UnknownProfile means that no harness profile has that name.
	UnknownProfile Code = "unknown_profile"
	// ProfileBusy means that a run on the harness profile has not ended yet.
	ProfileBusy Code = "profile_busy"
	// SecretMissing means that stored work needs a setting that was not stored because it holds a secret.
	SecretMissing Code = "secret_missing"
)

// Sending to ChatGPT, and the queue.
const (
	// InvalidThreadID means that `thread_id` is not a conversation's UUID.
	InvalidThreadID Code = "invalid_thread_id"
	// ThreadLoadFailed means that the conversation did not load.
	ThreadLoadFailed Code = "thread_load_failed"
	// ThreadRedirectMismatch means that the site showed another page than the conversation asked for.
	ThreadRedirectMismatch Code = "thread_redirect_mismatch"
	// ConversationTooLong means that the site takes no more messages in the conversation.
	ConversationTooLong Code = "conversation_too_long"
	// ConversationBusy means that an answer was still being written.
	ConversationBusy Code = "conversation_busy"
	// RateLimited means that the site reported a rate or usage limit.
	RateLimited Code = "rate_limited"
	// ComposerNotFound means that the page does not have exactly one editable composer.
	ComposerNotFound Code = "composer_not_found"
	// ComposerInputFailed means that the composer did not take the message as it was given. Nothing was sent.
	ComposerInputFailed Code = "composer_input_failed"
	// SendNotReady means that the composer holds a draft, or Send stayed unusable. Nothing was sent.
	SendNotReady Code = "send_not_ready"
	// SendClickFailed means that the click on Send failed. The message may have been sent.
	SendClickFailed Code = "send_click_failed"
	// SubmissionUnverified means that Send was clicked and the message could not be confirmed.
	SubmissionUnverified Code = "submission_unverified"
	// SessionUnavailable means that the session for sending is unknown, stopped or could not be started.
	SessionUnavailable Code = "session_unavailable"
	// BrowserUnavailable means that the browser for sending could not be reached.
	BrowserUnavailable Code = "browser_unavailable"
	// ExecutionTimeout means that sending ran out of time before the click.
	ExecutionTimeout Code = "execution_timeout"
	// DeliveryFailed means that sending failed before the click for another reason, which the message gives.
	DeliveryFailed Code = "delivery_failed"
	// IdempotencyConflict means that the idempotency key was used before with another payload.
	IdempotencyConflict Code = "idempotency_conflict"
	// UnknownQueueItem means that the queue has no item with that id.
	UnknownQueueItem Code = "unknown_queue_item"
)
