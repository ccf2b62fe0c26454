package platforms_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const unverified = `status: migrated_unverified
last_verified: null
verification: {status: migrated_unverified, last_verified: null, evidence: A test.}`

func TestActionsWrittenForBrowserWorkspace(t *testing.T) {
	h := rig.NewHome(t, rig.Headless)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.UserAgent()) }))
	write := func(path, text string) {
		path = filepath.Join(h.Dir, "platforms", path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	s := h.Start(site)
	for _, name := range []string{"first", "second"} {
		write(name+"/manifest.yaml", "platform: "+name+"\n"+unverified+"\nactions:\n  greet: \"actions/_greet.py\"\n")
		write(name+"/actions/_common.py", "from browser_harness.helpers import js\ndef own(): return js('\""+name+"\"')")
		write(name+"/actions/_greet.py", `from browser_harness import *
from _common import own
path = "__CFG_PATH__"
" ".join([own(), json.loads(Path(path).read_text("utf-8"))["who"], bh.http_get(page_info()["url"])])`)
		write("config.json", `{"who": "Zoë"}`)
		printed := h.Must("platform", "run", name, "greet", "--session-id", s.ID, "--config", filepath.Join(h.Dir, "platforms", "config.json"))
		if !strings.Contains(printed, `"`+name+` Zoë Mozilla/5.0"`) {
			t.Errorf("%s printed %s", name, printed)
		}
		s.Expect(`os.path.exists(path)`, "false")
	}

	write("third/manifest.yaml", "platform: third\naliases: [three\n")
	if result := h.Run("platform", "run", "three", "greet"); !strings.Contains(result.Stdout+result.Stderr, "third/manifest.yaml") {
		t.Errorf("a broken manifest is not named: %+v", result)
	}
}
