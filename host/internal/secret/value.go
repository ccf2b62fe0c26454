package secret

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/textfile"
)

const (
	maxValueBytes = redact.MaxPasswordBytes
	// commandTimeout leaves the person time to unlock their password manager.
	commandTimeout = time.Minute
)

// value returns what was stored, or what the command prints now.
func (e entry) value(ctx context.Context) (string, error) {
	text, err := e.unseal()
	if err != nil || !e.Command {
		return text, err
	}
	if _, err := os.Stat(e.Dir); e.Dir != "" && err != nil { // Go would say that the shell is missing
		return "", fault.New(fault.SecretUnavailable, "the command of the secret %q runs in %s, and that folder is gone or cannot be entered", e.Name, e.Dir).
			Then("ask the person to restore the folder, or to run `webhelm secret set` again from another")
	}
	limited, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := shell(limited, text)
	cmd.Dir, cmd.Env, cmd.WaitDelay = e.Dir, settings.From(ctx).Env, time.Second
	cmd.Cancel = func() error {
		process.KillGroup(cmd.Process)
		return nil
	}
	output, err := cmd.Output()
	// What the command said stays out of the error, since it may hold the value.
	const next = "ask the person to unlock their password manager, and to try the command in a terminal"
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case limited.Err() != nil:
		return "", fault.New(fault.SecretUnavailable, "the command of the secret %q did not end within %s", e.Name, commandTimeout).Then(next)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // it may have left an agent running
		return "", fault.New(fault.SecretUnavailable, "the command of the secret %q failed: %v", e.Name, err).Then(next)
	}
	text, err = textfile.Decode("the output", output)
	text = strings.TrimSuffix(text, "\n")
	if err == nil {
		_, err = textAt(text, e.TOTP, time.Now())
	}
	if err != nil {
		return "", fault.New(fault.SecretUnavailable, "the command of the secret %q gave no value: %s", e.Name, fault.From(err).Cause).Then(next)
	}
	return text, nil
}

// textAt returns what is typed for a value at some time.
func textAt(value string, isSeed bool, at time.Time) (string, error) {
	switch {
	case value == "":
		return "", fault.New(fault.InvalidArgument, "the value is empty").Then("type it at the prompt, or pipe it in")
	case len(value) > maxValueBytes:
		return "", fault.New(fault.TooLarge, "the value is over %d KiB", maxValueBytes>>10).Then("give only the password or key")
	case isSeed:
		return codeAt(value, at)
	case utf8.RuneCountInString(strings.TrimSpace(value)) < redact.MinPasswordLength:
		return "", fault.New(fault.InvalidArgument, "the value has fewer than %d characters, too few to be blotted out of other text", redact.MinPasswordLength).
			Then("have the agent call request_human() for it")
	}
	return value, nil
}

// codeAt takes a seed as sites show it, or the address in their QR code.
func codeAt(seed string, at time.Time) (string, error) {
	invalid := fault.New(fault.InvalidArgument, "the value is neither a base32 seed nor an otpauth://totp/ address").
		Then("copy the key that the site shows beside its QR code")
	options := totp.ValidateOpts{Digits: otp.DigitsSix}
	if seed = strings.TrimSpace(seed); strings.Contains(seed, ":") {
		key, err := otp.NewKeyFromURL(seed)
		if err != nil || key.Type() != "totp" || key.Digits() < 6 || key.Digits() > 10 || key.Algorithm() == otp.AlgorithmMD5 {
			return "", invalid
		}
		seed, options = key.Secret(), totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder()}
	}
	seed = strings.ReplaceAll(strings.Join(strings.Fields(seed), ""), "-", "")
	code, err := totp.GenerateCodeCustom(seed, at, options)
	if err != nil || len(seed) < 16 { // a shorter one is more likely a code
		return "", invalid
	}
	return code, nil
}
