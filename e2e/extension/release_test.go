package extension

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func shell(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// Both are built from a clone, so they hold what is committed.
func TestInstalledBinariesNeedNoCheckout(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `git clone -q "file://$1" checkout
		(cd checkout; go run ./internal/release -only "$2" -out ../archive; CGO_ENABLED=0 GOBIN="$PWD/../installed" go install -trimpath ./cmd/webhelm)
		cd archive; sha256sum --check SHA256SUMS; tar -xzf webhelm-*.tar.gz`, rig.Root(), runtime.GOOS+"/"+runtime.GOARCH)
	if err := os.RemoveAll(filepath.Join(dir, "checkout")); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"archive", "installed"} {
		t.Run(source, func(t *testing.T) {
			d := &desk{Home: rig.NewHome(t, rig.Headless)}
			d.Program = filepath.Join(dir, source, "webhelm")
			d.Setenv("HOME", t.TempDir())
			s := d.Start(rig.Serve(t, http.HandlerFunc(servePage)) + "/a")
			s.Expect(`import re
click("[data-ref=%s]" % re.search(r'button "0" \[ref=(e\d+)', snapshot())[1]); get_text("#count")`, "1")
			d.browser = rig.DialDevTools(t, d.Status().Browser.Endpoint)
			d.sees(t, groups, "Harness: a")
			if doctor := d.Run("doctor"); doctor.Exit != 0 || !d.Status().Extension.Connected {
				t.Errorf("got %+v", doctor)
			}
		})
	}
}
