package fault

// Pipelines and the agent.
const (
	// CompileFailed means that a pipeline has errors, which `pipeline check` lists.
	CompileFailed Code = "compile_failed"
	// NodeFailed means that a node could not work with the values that it was given.
	NodeFailed Code = "node_failed"
	// StepLimit means that a pipeline or the agent used up its steps.
	StepLimit Code = "step_limit"
	// TokenLimit means that the agent used up its tokens. Resuming grants as many again.
	TokenLimit Code = "token_limit"
	// NotReplayable means that a session did something that an exported pipeline cannot repeat.
	NotReplayable Code = "not_replayable"
	// RowsFailed means that not every row of a routine's `--each` is done. Their lines say why.
	RowsFailed Code = "rows_failed"
	// MissingAPIKey means that `OPENAI_API_KEY` is not set.
	MissingAPIKey Code = "missing_api_key"
	// APIKeyRefused means that the model's server did not accept the key.
	APIKeyRefused Code = "api_key_refused"
	// ModelRateLimited means that the model's server kept answering 429, or the quota is spent.
	ModelRateLimited Code = "model_rate_limited"
	// ModelRefused means that the model or its content filter declined to answer.
	ModelRefused Code = "model_refused"
	// ModelError means that the model's server failed, or gave an answer that cannot be used.
	ModelError Code = "model_error"
	// UnknownConversation means that no stored conversation has that id.
	UnknownConversation Code = "unknown_conversation"
	// ConversationRunning means that another client is running the conversation.
	ConversationRunning Code = "conversation_running"
)
