//go:build release

package extension

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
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

// All are built from a copy of the working tree, without what git ignores. The copy is deleted before they run.
func TestInstalledBinariesNeedNoCheckout(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell(t, dir, `mkdir checkout
		git -C "$1" ls-files -z --cached --others --exclude-standard | tar -C "$1" --null --ignore-failed-read -T - -cf - | tar -C checkout -xf -
		(cd checkout; go run ./internal/release -only "$2" -out ../archive; CGO_ENABLED=0 GOBIN="$PWD/../installed" go install -trimpath ./cmd/webhelm)
		cd archive; sha256sum --check SHA256SUMS; tar -xzf webhelm-*.tar.gz
		npm install --global --offline --cache ../cache --prefix ../npm ./*.tgz
		npm install --global --offline --cache ../cache --prefix ../npm-without-scripts --ignore-scripts ./*.tgz
		test -d ../npm/lib/node_modules/webhelm-go
		cmp webhelm ../npm/bin/webhelm
		npm install --global --offline --cache ../cache --prefix ../npm-called --ignore-scripts ./*.tgz
		../npm-called/bin/webhelm --version
		cmp webhelm ../npm-called/bin/webhelm`, rig.Root(), runtime.GOOS+"/"+runtime.GOARCH)
	if err := os.RemoveAll(filepath.Join(dir, "checkout")); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"archive", "installed", "npm/bin", "npm-without-scripts/lib/node_modules/webhelm-go"} {
		t.Run(source, func(t *testing.T) {
			d := &desk{Home: rig.NewHome(t, rig.Headless)}
			d.Program = filepath.Join(dir, source, "webhelm")
			d.Setenv("HOME", t.TempDir())
			s := d.Start(rig.Serve(t, http.HandlerFunc(servePage)) + "/a")
			s.Expect(`import re
click("[data-ref=%s]" % re.search(r'button "0" \[ref=(e\d+)', snapshot())[1]); get_text("#count")`, "1")
			d.browser = rig.DialDevTools(t, d.Endpoint())
			d.sees(t, groups, "Harness: a")
			if doctor := d.Run("doctor"); doctor.Exit != 0 || !d.Status().Extension.Connected {
				t.Errorf("got %+v", doctor)
			}
			server := d.Command("mcp")
			ask, _ := server.StdinPipe()
			answers, _ := server.StdoutPipe()
			if err := server.Start(); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintln(ask, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
			answer, _ := bufio.NewReader(answers).ReadString('\n')
			ask.Close()
			if err := server.Wait(); err != nil || !strings.Contains(answer, `"name":"webhelm"`) {
				t.Errorf("mcp answered %q, and ended with %v", answer, err)
			}
		})
	}
}
