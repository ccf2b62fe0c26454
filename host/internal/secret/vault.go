// Package secret keeps the passwords and one-time codes that agents may type but not read.
package secret

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/workspace"
)

// Info is all that may be shown of a secret.
type Info struct {
	Name string          `json:"name"`
	For  workspace.Hosts `json:"for"`
	// TOTP says that the value is a seed, and Command that a command prints the value.
	TOTP    bool `json:"totp"`
	Command bool `json:"command"`
}

// entry is a secret as it is stored.
type entry struct {
	Info
	// Sealed is the value, or else the command, which runs in Dir.
	Sealed []byte `json:"sealed"`
	Dir    string `json:"dir,omitempty"`
	// Uses tell the next daemon what to blot out, and for whom.
	Uses []use `json:"uses,omitempty"`
	// Earlier are the values that were typed and then replaced, which pages may still show.
	Earlier []entry `json:"earlier,omitempty"`
}

type use struct {
	Session string    `json:"session"`
	At      time.Time `json:"at"`
	// User is set if the secret answered an HTTP login.
	User *string `json:"user,omitempty"`
}

// Vault is the secrets of one state folder. They have a file of their own,
// since a database keeps deleted rows in its journal. It is safe for concurrent use.
type Vault struct {
	path  string
	typed *redact.Store
	// pending is by session, and does not change once the vault is open.
	pending map[string][]*recollection

	// mu is held from reading the file to writing it.
	mu sync.Mutex
}

// Open returns the vault of a state folder, which records in typed what it gives out. A damaged file fails only the calls that need it.
func Open(dir string, typed *redact.Store) *Vault {
	v := &Vault{path: filepath.Join(dir, home.Secrets), typed: typed}
	v.restore()
	return v
}

// Definition is a secret as the person gives it, with either a Value or a Command.
type Definition struct {
	Name    string   `json:"name"`
	For     []string `json:"for"`
	Value   string   `json:"value"`
	Command string   `json:"command"`
	TOTP    bool     `json:"totp"`
}

var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN\pM_.@/-]{0,63}$`) })

func (d Definition) check() error {
	switch {
	case !validName().MatchString(d.Name):
		return fault.New(fault.InvalidArgument, "%.80q is not a name for a secret", d.Name).
			Then("use up to 64 letters, digits and _.@/-, and begin with a letter or digit")
	case len(d.For) == 0:
		return fault.New(fault.InvalidArgument, "a secret needs the hosts that it is for").Then("add --for example.com")
	case d.Command != "" && d.Value != "":
		return fault.New(fault.InvalidArgument, "a secret has a value or a command, not both").Then("leave one out")
	case d.Command != "":
		return nil
	}
	_, err := textAt(d.Value, d.TOTP, time.Now())
	return err
}

// Set stores a secret in place of any of that name. Its command is to run in dir.
func (v *Vault) Set(given Definition, dir string) (Info, error) {
	if err := given.check(); err != nil {
		return Info{}, err
	}
	hosts, err := workspace.ParseHosts(given.For)
	if err != nil {
		return Info{}, err
	}
	added := entry{Info: Info{Name: given.Name, For: hosts, TOTP: given.TOTP, Command: given.Command != ""}}
	if added.Command {
		added.Dir = dir
	}
	return added.Info, v.update(func(all map[string]entry) (err error) {
		added.Sealed, err = seal(given.Value + given.Command)
		earlier := all[added.Name].typedVersions()
		added.Earlier = earlier[max(0, len(earlier)-maxEarlier):]
		all[added.Name] = added
		return err
	})
}

// Delete removes a secret.
func (v *Vault) Delete(name string) error {
	return v.update(func(all map[string]entry) error {
		if _, exists := all[name]; !exists {
			return fault.New(fault.UnknownSecret, "there is no secret %.80q", name).Then("see `webhelm secret list`")
		}
		delete(all, name)
		return nil
	})
}

// List describes the secrets, by name.
func (v *Vault) List() ([]Info, error) {
	all, err := v.read()
	list := []Info{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list = append(list, all[name].Info)
	}
	return list, err
}

// Find describes one secret.
func (v *Vault) Find(name string) (Info, error) {
	found, err := v.find(name)
	return found.Info, err
}

func (v *Vault) find(name string) (entry, error) {
	all, err := v.read()
	found, exists := all[name]
	if err == nil && !exists {
		err = fault.New(fault.UnknownSecret, "there is no secret %.80q", name).
			Then("take a name from list_secrets(), or ask the person to run `webhelm secret set`")
	}
	return found, err
}

// Check refuses an origin or an address into which the secret may not be typed.
func (i Info) Check(address string) error {
	const next = "use it only there; the person can change its hosts with `webhelm secret set`"
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return fault.New(fault.NotAllowed, "the secret %q is for %s, and the field's frame has no host", i.Name, strings.Join(i.For, ", ")).Then(next)
	}
	origin, host := parsed.Scheme+"://"+parsed.Host, parsed.Hostname()
	if len(i.For) == 0 || i.For.Check(origin) != nil {
		return fault.New(fault.NotAllowed, "the secret %q is for %s, and the field is on %s", i.Name, strings.Join(i.For, ", "), origin).Then(next)
	}
	if parsed.Scheme == "http" && !net.ParseIP(host).IsLoopback() && !strings.HasSuffix("."+host, ".localhost") {
		return fault.New(fault.NotAllowed, "%s is not encrypted, so the secret %q is not typed there", origin, i.Name).Then("open the site with https://")
	}
	return nil
}

func (v *Vault) read() (map[string]entry, error) {
	all := map[string]entry{}
	data, err := os.ReadFile(v.path)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil || all == nil {
		return nil, fault.New(fault.SecretUnavailable, "%s is damaged or cannot be read", v.path).Then("restore it, or move it away and set the secrets again")
	}
	return all, nil
}

func (v *Vault) update(change func(map[string]entry) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	all, err := v.read()
	if err == nil {
		err = change(all)
	}
	if err != nil {
		return err
	}
	data, _ := json.MarshalIndent(all, "", "  ") // plain data always encodes
	if err := home.ReplaceFile(v.path, data); err != nil {
		return home.Unwritable(filepath.Dir(v.path), err)
	}
	return nil
}
