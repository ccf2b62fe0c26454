package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Version is a checkout and the CLI built from it.
type Version struct{ Root, Binary string }

// Current is the version under test.
func Current() Version { return Version{Root(), binary} }

var releases sync.Map

// Release builds a commit from git's history, once for the package.
func Release(t testing.TB, commit string) Version {
	t.Helper()
	once, _ := releases.LoadOrStore(commit, sync.OnceValues(func() (Version, error) { return buildRelease(commit) }))
	version, err := once.(func() (Version, error))()
	if err != nil {
		t.Fatal(err)
	}
	return version
}

func buildRelease(commit string) (Version, error) {
	root := filepath.Join(scratch, commit)
	archive := root + ".tar"
	if output, err := exec.Command("git", "-C", Root(), "archive", "--prefix", commit+"/", "-o", archive, commit).CombinedOutput(); err != nil {
		return Version{}, fmt.Errorf("cannot read commit %s; in a shallow clone, run `git fetch --unshallow`: %w\n%s", commit, err, output)
	}
	if output, err := exec.Command("tar", "-xf", archive, "-C", scratch).CombinedOutput(); err != nil {
		return Version{}, fmt.Errorf("tar: %w\n%s", err, output)
	}
	path, err := build(root, "webhelm-"+commit, "-buildvcs=false")
	return Version{root, path}, err
}

// NewHome is the package's NewHome, with this version's CLI.
func (v Version) NewHome(t testing.TB, mode Mode) *Home {
	t.Helper()
	prepare := mode.Prepare
	mode.Prepare = func(h *Home) {
		h.Program = v.Binary
		h.Setenv("BROWSER_WORKSPACE_CDP_PORT", "0") // those before the pipe would take 9222
		if prepare != nil {
			prepare(h)
		}
	}
	return NewHome(t, mode)
}
