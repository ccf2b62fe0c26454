// Package installer puts webhelm's files where browsers and agents find them:
// the unpacked extension, the native host's registration, and the skill.
package installer

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// ExtensionID is the id that the key in manifest.json gives the unpacked extension.
const ExtensionID = "dpidgngkiaomgdnmdiagcfnggndeekba"

const (
	manifestName = "manifest.json"
	codeFolder   = "extension"
)

//go:embed admin.mjs
var adminHelper []byte

//go:embed admin.d.mts
var adminTypes []byte

// Installation is the webhelm of one state folder.
type Installation struct {
	// Home is the state folder, as an absolute path.
	Home string
	// Binary is the program that browsers start as the native host.
	Binary string
	// Build is Binary's. admin.mjs sends it, so that an older daemon refuses its calls.
	Build string
	// Files holds manifest.json, extension/ and skills/.
	Files fs.FS
}

// Root returns the folder of the unpacked extension and admin.mjs.
func (in Installation) Root() string { return filepath.Join(in.Home, "install") }

// ManagedExtension returns the folder of the extension for the browsers that webhelm launches. It may not block
// requests: they do not need that, and Chrome would pass every request through the extension system.
func (in Installation) ManagedExtension() string { return filepath.Join(in.Root(), "managed") }

// Unpack brings Root and the host's launchers up to date. It writes only what differs.
func (in Installation) Unpack() error {
	code, err := readTree(in.Files, codeFolder)
	if err != nil {
		return err
	}
	for _, dir := range []string{in.Root(), in.ManagedExtension()} {
		manifest, err := stampedManifest(in.Files, code, dir == in.ManagedExtension())
		if err != nil {
			return err
		}
		if err := mirror(filepath.Join(dir, codeFolder), code); err != nil {
			return err
		}
		// The manifest follows the code, because its new version is what makes a browser reload.
		if err := writeIfChanged(filepath.Join(dir, manifestName), manifest, 0o644); err != nil {
			return err
		}
	}
	admin := bytes.Replace(adminHelper, []byte("@BUILD@"), []byte(in.Build), 1)
	if err := writeIfChanged(filepath.Join(in.Root(), "admin.mjs"), admin, 0o644); err != nil {
		return err
	}
	if err := writeIfChanged(filepath.Join(in.Root(), "admin.d.mts"), adminTypes, 0o644); err != nil {
		return err
	}
	return in.writeLaunchers()
}

// stampedManifest adds a digest of the extension to its version. Chrome runs its
// cached copy of a service worker for as long as the version stays the same.
func stampedManifest(files fs.FS, code map[string][]byte, managed bool) ([]byte, error) {
	return editManifest(files, func(manifest map[string]any) {
		digest := fnv.New32a()
		fmt.Fprint(digest, manifest)
		for _, name := range slices.Sorted(maps.Keys(code)) {
			digest.Write(code[name])
		}
		manifest["version_name"] = manifest["version"]
		manifest["version"] = fmt.Sprintf("%s.%d", manifest["version"], digest.Sum32()%65536)
		if permissions, listed := manifest["permissions"].([]any); listed && managed {
			manifest["permissions"] = slices.DeleteFunc(permissions, func(name any) bool { return name == "declarativeNetRequestWithHostAccess" })
		}
	})
}

func editManifest(files fs.FS, edit func(manifest map[string]any)) ([]byte, error) {
	source, err := fs.ReadFile(files, manifestName)
	if err != nil {
		return nil, err
	}
	var manifest map[string]any
	if err := json.Unmarshal(source, &manifest); err != nil {
		return nil, err
	}
	edit(manifest)
	return json.MarshalIndent(manifest, "", "  ")
}

// mirror makes dir hold exactly these files.
func mirror(dir string, files map[string][]byte) error {
	if err := writeTree(dir, files); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := files[name]; err == nil && !wanted && !entry.IsDir() && !isTemporary(name) {
			_ = os.Remove(filepath.Join(dir, name)) // a leftover that stays does no harm
		}
		return nil
	})
}

// InstallSkill copies the agent skill into dir/webhelm, or into dir itself if
// that is its name, and returns the skill's folder.
func (in Installation) InstallSkill(dir string) (string, error) {
	skill, err := readTree(in.Files, "skills/webhelm")
	if err != nil {
		return "", err
	}
	if filepath.Base(dir) != "webhelm" {
		dir = filepath.Join(dir, "webhelm")
	}
	return dir, writeTree(dir, skill)
}
