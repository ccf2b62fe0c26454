package fault

// Routines, and the pipelines that `session export` writes.
const (
	// UnknownRoutine means that no routine has that name.
	UnknownRoutine Code = "unknown_routine"
	// InvalidRoutine means that a routine's file has a mistake, at the line that the error names.
	InvalidRoutine Code = "invalid_routine"
	// UnexpectedOutcome means that a replayed step was done, and what followed is not what was recorded.
	UnexpectedOutcome Code = "unexpected_outcome"
	// LoginExpired means that a replay met a sign-in page in place of the one that was recorded.
	LoginExpired Code = "login_expired"
)
