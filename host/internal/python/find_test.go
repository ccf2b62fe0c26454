package python

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/host/internal/settings"
)

func TestARealPythonAmongTheStoresStubs(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "WindowsApps")
	for _, err := range []error{
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "python3"), []byte("#!/bin/sh\nexit 49"), 0o700),
		os.WriteFile(filepath.Join(dir, "py"), []byte("#!/bin/sh\nexit 0"), 0o700),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if found, err := Find(settings.Caller{Env: []string{"PATH=" + dir}}); found != filepath.Join(dir, "py") {
		t.Errorf("got %q, %v", found, err)
	}
}
