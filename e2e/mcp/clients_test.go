package mcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestOddClients(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><input id=file type=file><input id=folder type=file webkitdirectory>
			<select multiple><option>Red<option>Blue<option>[1]</select>`)
	}))
	own := filepath.Join(h.Work, "own.txt")
	if err := os.WriteFile(own, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	upload := func(path string) object { return object{"selector": "#file", "path": path} }

	t.Run("started in the root", func(t *testing.T) {
		c := connectIn(t, h, "/")
		c.call("goto_url", object{"url": site})
		c.refused("not_allowed", "upload_file", upload(own))
		c.refused("not_allowed", "goto_url", object{"url": "file://" + own})
		c.call("upload_file", upload(c.call("capture_screenshot", object{}).text()))
	})

	t.Run("started above the state folder", func(t *testing.T) {
		c := connectIn(t, h, filepath.Dir(h.Dir))
		c.call("goto_url", object{"url": site})
		c.call("upload_file", upload(own))
		c.refused("state folder", "upload_file", upload("state/webhelm.db"))
		c.refused("state folder", "upload_file", upload("state/downloads/../webhelm.db"))
		c.refused("state folder", "upload_file", object{"selector": "#folder", "path": "."})
		c.refused("state folder", "capture_screenshot", object{"path": "state/install/shot.png"})
	})

	t.Run("strict about schemas", func(t *testing.T) {
		c := connect(t, h)
		var list json.RawMessage
		c.ask("list", nil, &list)
		for _, refused := range []string{"anyOf", "oneOf", "$ref", `"type":[`, "additionalProperties"} {
			if strings.Contains(string(list), refused) {
				t.Errorf("a schema has %s", refused)
			}
		}
		c.call("goto_url", object{"url": site})
		for option, want := range map[any]string{[2]string{"Red", "Blue"}: "Red,Blue", `["Blue","[1]"]`: "Blue,[1]", "[1]": "[1]"} {
			c.call("select_option", object{"selector": "select", "option": option})
			if got := c.call("js", object{"expression": `[...document.querySelectorAll(':checked')].map((o) => o.text).join()`}).text(); got != want {
				t.Errorf("%v chose %s", option, got)
			}
		}
	})

	t.Run("impatient", func(t *testing.T) {
		var reports []string
		connect(t, h).ask("progress", object{"name": "wait", "arguments": object{"seconds": 5}}, &reports)
		if len(reports) == 0 || !strings.HasPrefix(reports[0], "wait has run for") {
			t.Errorf("got %q", reports)
		}
	})
}
