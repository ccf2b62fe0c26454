package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/redact"
)

func TestWhereASecretMayGo(t *testing.T) {
	info := Info{For: []string{"a.test", "*.b.test", "localhost:3000", "::1"}}
	for origin, allowed := range map[string]bool{
		"https://a.test": true, "https://x.b.test": true, "http://localhost:3000": true, "http://[::1]:8": true,
		"http://a.test": false, "https://x.a.test": false, "https://a.test.c.test": false, "https://b.test": false,
		"http://localhost:3001": false, "null": false, "file://": false, "": false,
	} {
		if err := info.Check(origin); allowed && err != nil || !allowed && fault.CodeOf(err) != fault.NotAllowed {
			t.Errorf("%q gave %v", origin, err)
		}
	}
}

// The codes are RFC 6238's.
func TestCodes(t *testing.T) {
	const seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	for given, want := range map[string]string{
		seed: "287082", " gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n": "287082", "otpauth://totp/a?digits=8&secret=" + seed: "94287082",
		"otpauth://hotp/a?secret=" + seed: "", "otpauth://totp/a": "", "234567": "", "not a seed, though long!": "",
	} {
		if got, err := codeAt(given, time.Unix(59, 0)); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", given, got, err)
		}
	}
}

func TestBadDefinitionsChangeNothing(t *testing.T) {
	vault, hosts := Open(t.TempDir(), new(redact.Store)), []string{"a.test"}
	for _, given := range []Definition{
		{Name: "a b", For: hosts, Value: "long enough"}, {Name: "a", Value: "long enough"}, {Name: "a", For: hosts},
		{Name: "a", For: []string{"https://a.test"}, Value: "long enough"}, {Name: "a", For: hosts, Value: "abc"},
		{Name: "a", For: hosts, Value: "long enough", Command: "true"}, {Name: "a", For: hosts, Value: "123456", TOTP: true},
	} {
		if _, err := vault.Set(given, ""); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("%+v gave %v", given, err)
		}
	}
	if err := os.WriteFile(vault.path, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := vault.Set(Definition{Name: "a", For: hosts, Value: "long enough"}, "")
	if left, _ := os.ReadFile(vault.path); fault.CodeOf(err) != fault.SecretUnavailable || string(left) != "{" {
		t.Errorf("a damaged file gave %v, and became %s", err, left)
	}
}

func TestAWordIsBlottedOnlyWhereItWasTyped(t *testing.T) {
	dir := t.TempDir()
	vault := Open(dir, new(redact.Store))
	for _, value := range []string{"admin", "x7-tangerine"} {
		if _, err := vault.Set(Definition{Name: value, For: []string{"a.test"}, Value: value}, ""); err != nil {
			t.Fatal(err)
		}
		if _, err := vault.Use(t.Context(), value, "https://a.test", "mine"); err != nil {
			t.Fatal(err)
		}
	}
	for _, each := range []*Vault{vault, Open(dir, new(redact.Store))} {
		if mine, other := each.typed.Of("mine").From(redact.Secret), each.typed.Of("other").From(redact.Secret); len(mine) != 2 || !slices.Equal(other, []string{"x7-tangerine"}) {
			t.Errorf("got %q and %q", mine, other)
		}
	}
}

func TestAReplacedValueStaysBlottedUntilItIsDeleted(t *testing.T) {
	dir := t.TempDir()
	vault, values := Open(dir, new(redact.Store)), []string{"x7-tangerine", "y8-clementine"}
	for _, value := range append(values, "never-typed-9") {
		if _, err := vault.Set(Definition{Name: "key", For: []string{"a.test"}, Value: value}, ""); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(values, value) {
			break
		}
		if _, err := vault.Use(t.Context(), "key", "https://a.test", "mine"); err != nil {
			t.Fatal(err)
		}
	}
	if got := Open(dir, new(redact.Store)).typed.Of("mine").Secrets(); !slices.Equal(got, values) {
		t.Errorf("the next daemon knows %q", got)
	}
	err := vault.Delete("key")
	if left, _ := os.ReadFile(vault.path); err != nil || string(left) != "{}" {
		t.Errorf("deleting gave %v, and left %s", err, left)
	}
}

func TestACommandWhoseFolderIsGoneSaysSo(t *testing.T) {
	vault, gone := Open(t.TempDir(), new(redact.Store)), filepath.Join(t.TempDir(), "gone")
	if _, err := vault.Set(Definition{Name: "key", For: []string{"a.test"}, Command: "echo x7-tangerine"}, gone); err != nil {
		t.Fatal(err)
	}
	_, err := vault.Use(t.Context(), "key", "https://a.test", "mine")
	if fault.CodeOf(err) != fault.SecretUnavailable || !strings.Contains(err.Error(), gone+", and that folder is gone") {
		t.Errorf("got %v", err)
	}
}
