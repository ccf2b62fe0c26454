package installer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Options narrow or extend Install.
type Options struct {
	// UserDataDir, an absolute path, is registered in place of the browsers' default folders.
	UserDataDir string
	// ExtensionID admits a build with another id, such as a store's. It stays admitted until Uninstall.
	ExtensionID string
	// Autostart starts the daemon whenever the user logs in, until Uninstall.
	Autostart bool
}

// Result says what Install did.
type Result struct {
	Registered []Registration `json:"registered"`
	// LegacyName is the path of the browser-workspace command, if one could be made.
	LegacyName string `json:"legacy_name,omitempty"`
	// Autostart is the file that starts the daemon at login, if that was asked for.
	Autostart string   `json:"autostart,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// record is what later runs need to know of earlier ones.
type record struct {
	ExtensionIDs []string `json:"extension_ids,omitempty"`
	Manifests    []string `json:"manifests,omitempty"`
	LegacyName   string   `json:"legacy_name,omitempty"`
}

func (in Installation) readRecord() (r record) {
	content, _ := os.ReadFile(in.hostFile("installed.json"))
	_ = json.Unmarshal(content, &r) // a lost record is made again by the next Install
	return r
}

func (in Installation) writeRecord(r record) error {
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return writeIfChanged(in.hostFile("installed.json"), content, 0o600)
}

// Install unpacks the extension and registers the native host for this user. It can be repeated.
func (in Installation) Install(options Options) (Result, error) {
	if id := options.ExtensionID; id != "" && (len(id) != 32 || strings.Trim(id, "abcdefghijklmnop") != "") {
		return Result{}, fault.New(fault.InvalidArgument, "%q is not an extension id, which is 32 letters from a to p", id).
			Then("copy it from the extension's card on chrome://extensions")
	}
	user, err := currentAccount()
	if err != nil && (options.UserDataDir == "" || options.Autostart) {
		return Result{}, err
	}
	if err := in.Unpack(); err != nil {
		return Result{}, err
	}
	r := in.readRecord()
	if options.ExtensionID != "" && options.ExtensionID != ExtensionID {
		r.ExtensionIDs = including(r.ExtensionIDs, options.ExtensionID)
	}
	result := Result{Warnings: sandboxWarnings(user)}
	var failure error
	for _, place := range in.places(user, options.UserDataDir) {
		if err := in.register(place, r.ExtensionIDs); err != nil {
			// One browser's unwritable folder must not keep webhelm from the others.
			failure = err
			result.Warnings = append(result.Warnings, place.Browser+" was skipped: "+fault.From(err).Cause)
			continue
		}
		result.Registered = append(result.Registered, place)
		r.Manifests = including(r.Manifests, place.Manifest)
	}
	if len(result.Registered) == 0 {
		return Result{}, failure
	}
	var warning string
	result.LegacyName, warning = in.makeLegacyName(user, r.LegacyName)
	if warning != "" {
		result.Warnings = append(result.Warnings, warning)
	}
	r.LegacyName = result.LegacyName
	if err := in.writeRecord(r); err != nil || !options.Autostart {
		return result, err
	}
	result.Autostart, err = in.enableAutostart(user, prefersSystemd())
	return result, err
}

func including(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// places are the default ones also for a named folder on Windows, where browsers look only in the registry.
func (in Installation) places(user account, userDataDir string) []Registration {
	if userDataDir == "" || user.system == "windows" {
		return in.registrations(user)
	}
	return []Registration{{Manifest: manifestIn(userDataDir)}}
}

func (in Installation) register(place Registration, extraIDs []string) error {
	if err := in.writeHostManifest(place.Manifest, false, extraIDs); err != nil || place.RegistryKey == "" {
		return err
	}
	if err := writeRegistry(place.RegistryKey, place.Manifest); err != nil {
		return fault.New(fault.FileError, `cannot write HKEY_CURRENT_USER\%s: %v`, place.RegistryKey, err).
			Then("ask whoever manages this computer to allow native messaging hosts")
	}
	return nil
}

// RegisterManaged lets the browser that webhelm launches on userDataDir start the native host.
func (in Installation) RegisterManaged(userDataDir string) error {
	// A new profile gets the extension pinned to its toolbar, where the badge can be seen.
	if preferences := filepath.Join(userDataDir, "Default", "Preferences"); !exists(preferences) {
		if err := writeIfChanged(preferences, []byte(`{"extensions":{"pinned_extensions":["`+ExtensionID+`"]}}`), 0o600); err != nil {
			return err
		}
	}
	if runtime.GOOS != "windows" {
		return in.writeHostManifest(manifestIn(userDataDir), true, nil)
	}
	return in.registerVacant(in.registrations(account{system: "windows"}))
}

// RegisterManagedBrave is for Brave, which looks in its default folder whatever profile it runs on.
func (in Installation) RegisterManagedBrave() error {
	user, err := currentAccount()
	if err != nil {
		return err
	}
	return in.registerVacant(slices.DeleteFunc(in.registrations(user), func(place Registration) bool { return place.Browser != "Brave" }))
}

// registerVacant leaves another installation's launcher in place, because ManagedHomeVariable leads its host here.
func (in Installation) registerVacant(places []Registration) error {
	r := in.readRecord()
	for _, place := range places {
		present := place.Manifest
		if place.RegistryKey != "" {
			present = readRegistry(place.RegistryKey)
		}
		if present != "" && exists(present) {
			continue
		}
		if err := in.register(place, r.ExtensionIDs); err != nil {
			return err
		}
	}
	return nil
}

// Uninstall removes this installation's registrations, its autostart and the legacy name, or
// with userDataDir only that folder's registration, and lists what it removed.
// The state folder, with its logins, stays.
func (in Installation) Uninstall(userDataDir string) ([]string, error) {
	user, err := currentAccount()
	if err != nil && userDataDir == "" {
		return nil, err
	}
	r := in.readRecord()
	places := in.places(user, userDataDir)
	if userDataDir == "" {
		for _, manifest := range r.Manifests {
			places = append(places, Registration{Manifest: manifest})
		}
	}
	removed := []string{}
	for _, place := range places {
		gone, err := in.unregister(place)
		removed = append(removed, gone...)
		if err != nil {
			return removed, err
		}
		r.Manifests = slices.DeleteFunc(r.Manifests, func(manifest string) bool { return manifest == place.Manifest })
	}
	if userDataDir == "" {
		gone, err := in.disableAutostart(user)
		if removed = append(removed, gone...); err != nil {
			return removed, err
		}
	}
	if userDataDir != "" && len(r.Manifests) > 0 {
		return removed, in.writeRecord(r)
	}
	if r.LegacyName != "" && in.isLegacyName(r.LegacyName, r.LegacyName) {
		if err := removeLegacyName(r.LegacyName); err != nil {
			return removed, cannot("remove", r.LegacyName, err)
		}
		removed = append(removed, r.LegacyName)
	}
	return removed, in.writeRecord(record{})
}

// unregister leaves alone a registration that leads to another state folder.
func (in Installation) unregister(place Registration) (removed []string, err error) {
	if place.RegistryKey != "" && readRegistry(place.RegistryKey) == place.Manifest {
		name := `HKEY_CURRENT_USER\` + place.RegistryKey
		if err := deleteRegistry(place.RegistryKey); err != nil {
			return nil, cannot("remove", name, err)
		}
		removed = append(removed, name)
	}
	var manifest hostManifest
	content, _ := os.ReadFile(place.Manifest)
	if json.Unmarshal(content, &manifest) != nil || manifest.Path != in.launcher(false) {
		return removed, nil
	}
	if err := os.Remove(place.Manifest); err != nil {
		return removed, cannot("remove", place.Manifest, err)
	}
	_ = os.Remove(filepath.Dir(place.Manifest)) // only if that left it empty
	return append(removed, place.Manifest), nil
}
