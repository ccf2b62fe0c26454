package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"

	"github.com/webhelm/webhelm/host/fault"
)

func newCipher() (cipher.AEAD, error) {
	phrase, err := storageKey()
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
