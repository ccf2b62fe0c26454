package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/webhelm/webhelm/host/fault"
)

const keychainTimeout = 20 * time.Second

// keyRequests has the one request to the keychain that is under way.
var keyRequests singleflight.Group

// awaitKey gives up on a keychain that waits for the person. The request goes on, since the library cannot
// end it, and later calls join it. So the person sees one prompt, and no second key is made.
func awaitKey(get func() (string, error), timeout time.Duration) (string, error) {
	select {
	case got := <-keyRequests.DoChan("", func() (any, error) { return get() }):
		return got.Val.(string), got.Err
	case <-time.After(timeout):
		return "", fmt.Errorf("it has not answered within %s, and may be showing a prompt", timeout)
	}
}

func newCipher() (cipher.AEAD, error) {
	phrase, err := awaitKey(storageKey, keychainTimeout)
	if err != nil {
		return nil, fault.New(fault.SecretUnavailable, "cannot get the key to the secrets from the system's keychain: %v", err).Then("unlock it and try again")
	}
	key := sha256.Sum256([]byte(phrase))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func seal(text string) ([]byte, error) {
	aead, err := newCipher()
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, []byte(text), nil), nil
}

func (e entry) unseal() (string, error) {
	aead, err := newCipher()
	if err != nil {
		return "", err
	}
	text, err := aead.Open(nil, nil, e.Sealed, nil)
	if err != nil {
		return "", fault.New(fault.SecretUnavailable, "the secret %q is damaged, or was stored with another key", e.Name).
			Then("the person can store it again with `webhelm secret set`")
	}
	return string(text), nil
}
