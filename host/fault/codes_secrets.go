package fault

// Secrets.
const (
	// UnknownSecret means that no stored secret has that name.
	UnknownSecret Code = "unknown_secret"
	// SecretUnavailable means that a secret's command failed, or that the stored secrets cannot be read.
	SecretUnavailable Code = "secret_unavailable"
)
