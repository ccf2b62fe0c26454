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
	t.Parallel()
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

	write("first/actions/_greet.py", `js('''document.body.innerHTML = '<input class=a><input class=b><input type=file hidden><input type=file hidden>' +
  '<button onclick="this.value = 1">Go</button>'.repeat(2)''')
fill_input('.b,.a', 'x'); upload_file('[type=file]', "__CFG_PATH__"); click('button')
snapshot(); fill_input('[data-ref="%s"]' % js('document.querySelector(".b").dataset.ref'), 'y')`)
	h.Must("platform", "run", "first", "greet", "--session-id", s.ID)
	s.Expect(`js('[...document.body.children].map(e => e.files ? e.files.length : e.value)')`, `["x","y",1,0,"1",""]`)
	s.Fails(`click('button')`, "ambiguous_selector")

	write("third/manifest.yaml", "platform: third\naliases: [three\n")
	if result := h.Run("platform", "run", "three", "greet"); !strings.Contains(result.Stdout+result.Stderr, "third/manifest.yaml") {
		t.Errorf("a broken manifest is not named: %+v", result)
	}
}

func TestScriptsWrittenForBrowserHarness(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/busy":
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprint(w, `{"error": "später"}`)
		case "/drop":
			panic(http.ErrAbortHandler)
		case "/slow":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, `<!doctype html><title>Shop</title><button onclick="this.textContent = 'Bought'">Buy</button>`)
		}
	}))
	s := h.Start(site)
	s.Exec(`here = js('origin')
def caught(kind, path, **named):
    try:
        http_get(here + path, **named)
    except kind as error:
        return error`)

	s.Expect(`e = caught(urllib.error.HTTPError, '/busy')
e.code == 429, e.code != 404, e.code in (429, 503), 400 <= e.code < 500, int(e.code), e.status, e.getcode(), e.reason, e.headers['retry-after'], json.load(e)`,
		`[true,true,true,true,429,429,429,"Too Many Requests","7",{"error":"später"}]`)
	s.Expect(`e = caught(WebhelmError, '/busy')
e.code, f'{e.code}', e.code == 'http_error', e.code != 'timeout', e.code in {'http_error'}, str(e).startswith('http_error: cannot get'), e.args == (str(e),)`,
		`["http_error","http_error",true,true,true,true,true]`)
	s.Expect(`import socket
caught(urllib.error.URLError, '/drop').code, caught(socket.timeout, '/slow', timeout=0.05).code`, `["http_error","timeout"]`)
	if printed := s.Fails(`http_get(here + '/busy')`, "http_error"); strings.Count(printed, "429 Too Many Requests") != 1 {
		t.Errorf("an uncaught error reads: %s", printed)
	}

	s.Expect(`reply, frame = goto_url(here + '/next'), cdp('Page.getFrameTree')['frameTree']['frame']
reply == {'url': here + '/next', 'frameId': frame['id'], 'loaderId': frame['loaderId']}`, "true")
	if printed := s.Call("goto_url", site).Stdout; !strings.Contains(printed, "url") || strings.Contains(printed, "frameId") {
		t.Errorf("the command printed %s", printed)
	}

	h.Start("")
	s.Expect(`status, room = bh.workspace_status(), workspace_capacity()
workspace_name(), workspace_supported(), [tab['tabId'] for tab in status['tabs']] == [current_tab()['targetId']], room['leased'], status['poolSize'] - room['available']`,
		`["Harness",true,true,2,2]`)
	s.Expect(`first = current_tab()['targetId']; new_tab(here)
click('button', target_id=first), get_text('button'), js('document.body.innerText', first)`, `[true,"Buy","Bought"]`)
	s.Fails(`click('a', target_id=first)`, "not_found")

	s.Expect(`from helpers import page_info as info
info()['title'], urlparse(here).scheme, math.floor(1.5), sys.version_info[0]`, `["Shop","http",1,3]`)
	s.Exec(`Path('helpers.py').write_text('mine = 1'); importlib.invalidate_caches()`)
	s.Expect("import helpers\nhelpers.mine", "1")
}
