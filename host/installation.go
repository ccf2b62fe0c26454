package host

import (
	"os"
	"path/filepath"

	"github.com/webhelm/webhelm"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/installer"
	"github.com/webhelm/webhelm/internal/version"
)

// Installation describes this program, and the state folder that WEBHELM_HOME selects.
func Installation() (installer.Installation, error) { return installationAt("") }

func installationAt(dir string) (in installer.Installation, err error) {
	in.Files, in.Build = webhelm.Files(), version.Build()
	in.Home, err = home.Resolve(dir)
	if err != nil {
		return in, err
	}
	in.Binary, err = os.Executable()
	if err != nil {
		return in, err
	}
	// Under its legacy name the program is a link, which uninstall removes.
	if target, err := filepath.EvalSymlinks(in.Binary); err == nil {
		in.Binary = target
	}
	return in, nil
}
