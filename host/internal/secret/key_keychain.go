//go:build darwin || windows

package secret

import (
	"crypto/rand"
	"errors"

	"github.com/zalando/go-keyring"
)

// storageKey is in the care of the system, as the key to Chrome's cookies is.
func storageKey() (string, error) {
	const service, account = "webhelm", "secrets"
	key, err := keyring.Get(service, account)
	if errors.Is(err, keyring.ErrNotFound) {
		key = rand.Text()
		err = keyring.Set(service, account, key)
	}
	return key, err
}
