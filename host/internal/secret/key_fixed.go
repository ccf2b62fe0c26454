//go:build !darwin && !windows

package secret

// storageKey is fixed, as the key to the managed profile's cookies is, since cron and SSH have no keyring.
// It keeps a value out of a search's output. The file's permissions are what protects it.
func storageKey() (string, error) { return "webhelm", nil }
