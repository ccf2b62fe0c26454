package runner

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/routine"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/textfile"
	"github.com/webhelm/webhelm/platforms"
)

const manifestFile = "manifest.yaml"

// Platform is a platform with the folder that holds its actions, if it has one.
type Platform struct {
	*platforms.Platform
	Dir string
	// shelf is set for the platform of routines.
	shelf *routine.Shelf
}

// Catalog is the platforms that one caller sees.
type Catalog struct {
	// Platforms has the built-in ones first, which no folder can replace.
	Platforms []Platform
	// Broken says, by folder name, why a manifest could not be read.
	Broken map[string]error
	dir    string
}

// ReadCatalog reads the caller's platform folders anew, so that an edit needs no restart.
func ReadCatalog(caller settings.Caller, home string) Catalog {
	catalog := Catalog{Broken: map[string]error{}, dir: filepath.Join(home, "platforms")}
	if dir := caller.Get("WEBHELM_PLATFORM_DIR"); dir != "" {
		catalog.dir = caller.Abs(dir)
	}
	for _, platform := range platforms.Builtin() {
		catalog.Platforms = append(catalog.Platforms, Platform{Platform: platform})
	}
	catalog.Platforms = append(catalog.Platforms, routinePlatform(routine.ShelfIn(home)))
	entries, err := os.ReadDir(catalog.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		catalog.Broken[""] = fault.New(fault.FileError, "%v", err).Then("check WEBHELM_PLATFORM_DIR")
	}
	for _, entry := range entries {
		if err := catalog.add(filepath.Join(catalog.dir, entry.Name())); err != nil {
			catalog.Broken[entry.Name()] = err
		}
	}
	return catalog
}

func (c *Catalog) add(dir string) error {
	path := filepath.Join(dir, manifestFile)
	if _, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil // not a platform's folder
	}
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	platform, err := platforms.Parse(path, text)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(c.Platforms, func(p Platform) bool { return p.Name == platform.Name }); at >= 0 {
		return fault.New(fault.InvalidManifest, "%s names the platform %q, as does %s", path, platform.Name, cmp.Or(c.Platforms[at].Dir, "a built-in one")).
			Then("give it another name")
	}
	c.Platforms = append(c.Platforms, Platform{Platform: platform, Dir: dir})
	return nil
}

// Names returns the platforms' names in order.
func (c Catalog) Names() []string {
	var names []string
	for _, platform := range c.Platforms {
		names = append(names, platform.Name)
	}
	slices.Sort(names)
	return names
}

// Find returns the platform with a name, or else with such an alias or folder.
func (c Catalog) Find(name string) (Platform, error) {
	if at := slices.IndexFunc(c.Platforms, func(p Platform) bool { return p.Name == name }); at >= 0 {
		return c.Platforms[at], nil
	}
	if err := c.Broken[name]; err != nil {
		return Platform{}, err
	}
	for _, platform := range c.Platforms {
		if slices.Contains(platform.Aliases, name) || platform.Dir != "" && filepath.Base(platform.Dir) == name {
			return platform, nil
		}
	}
	if folders := slices.Sorted(maps.Keys(c.Broken)); len(folders) > 0 { // the name may be an alias in one of them
		return Platform{}, fault.New(fault.UnknownPlatform, "there is no platform %.80q, unless it is in a manifest that cannot be read: %s",
			name, fault.From(c.Broken[folders[0]]).Cause).Then("mend that, or use one of %s", strings.Join(c.Names(), ", "))
	}
	return Platform{}, fault.New(fault.UnknownPlatform, "there is no platform %.80q", name).
		Then("use one of %s, or add a folder to %s", strings.Join(c.Names(), ", "), c.dir)
}
