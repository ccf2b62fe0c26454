package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

// accounts is a site that keeps a login in an HttpOnly session cookie and in localStorage.
type accounts struct{}

func (a *accounts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	user := ""
	if cookie, err := r.Cookie("user"); err == nil {
		user = cookie.Value
	}
	switch r.URL.Path {
	case "/in":
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("as"), HttpOnly: true, SameSite: http.SameSiteStrictMode})
		fmt.Fprintf(w, `<script>localStorage.token = %q; location.replace('/me')</script>`, r.FormValue("as"))
	case "/out":
		http.SetCookie(w, &http.Cookie{Name: "user", MaxAge: -1})
		fmt.Fprint(w, `<script>localStorage.removeItem('token'); location.replace('/me')</script>`)
	case "/me.txt":
		fmt.Fprint(w, user)
	case "/me":
		fmt.Fprintf(w, `<title>%s</title><p>ready</p><a id=tab href=/me target=_blank>tab</a> <a id=file href="/me.txt?attachment">file</a>
			<button id=popup onclick="window.open('/me')">popup</button> <a id=away href="//localhost:1/" target=_blank>away</a>`, user)
	}
}

const whoAmI = `wait_for_text('ready'), js('[document.title, localStorage.token ?? ""].join("/")')`

func expectUser(s *rig.Session, user string) {
	s.Expect(whoAmI, fmt.Sprintf(`[true,"%s/%[1]s"]`, user))
}

func TestIdentitiesAreSeparateUsers(t *testing.T) {
	t.Parallel()
	rig.InModes(t, managedModes, func(t *testing.T, h *rig.Home) {
		site := rig.Serve(t, rig.WithQueries(&accounts{}))
		ada, guest := h.Start(site+"/in?as=ada", "--identity", "ada"), h.Start(site+"/in?as=guest", "--isolated")
		expectUser(ada, "ada")
		expectUser(guest, "guest")
		expectUser(h.Start(site+"/me"), "")
		expectUser(h.Start(site+"/me", "--isolated"), "")
		fenced := h.Start(site+"/me", "--identity", "ada", "--allow", strings.TrimPrefix(site, "http://"))
		expectUser(fenced, "ada")
		fenced.Expect(prelude+`code(click, '#away'), code(goto_url, 'http://localhost:1/')`, `["host_not_allowed","host_not_allowed"]`)

		for s, user := range map[*rig.Session]string{ada: "ada", guest: "guest", fenced: "ada"} {
			s.Expect(`first = current_tab()
for opener in '#tab', '#popup':
    [new] = click(opener)['new_tabs']
    switch_tab(new); assert wait_for_text('ready'); print(js('document.title')); close_tab(new); switch_tab(first)
click('#file'); open(wait_for_download()['path']).read()`, strings.Repeat(user+"\n", 2)+user)
		}

		var list client.SessionList
		h.JSON(&list, "session", "list")
		for _, row := range list.Sessions {
			if row.SessionID == ada.ID && row.Identity != "ada" || row.SessionID == guest.ID && !row.Isolated {
				t.Errorf("listed as %+v", row)
			}
		}
		h.Must("session", "stop", ada.ID)
		h.Must("session", "stop", fenced.ID)
		expectUser(h.Start(site+"/me", "--identity", "ada"), "ada")
	})
}

// vault gives a page keep(value) and kept(), on IndexedDB.
const vault = `js("""window.store = (mode, use) => new Promise(done => {
  const open = indexedDB.open('auth'); open.onupgradeneeded = () => open.result.createObjectStore('s')
  open.onsuccess = () => { const tx = open.result.transaction('s', mode), asked = use(tx.objectStore('s')); tx.oncomplete = () => done(asked.result) } })
window.keep = value => store('readwrite', s => s.put(value, 1)); window.kept = () => store('readonly', s => s.get(1)); 0""")
`

func TestAnIdentityIsAWholeProfile(t *testing.T) {
	t.Parallel()
	h, site := rig.NewHome(t, rig.Headless), rig.Serve(t, &accounts{})
	start := func(url string) *rig.Session { return h.Start(url, "--identity", "work") }
	h.Setenv("BROWSER_WORKSPACE_CDP_PORT", "0")
	lost := start("")
	if len(chromeProcesses(h, "--remote-debugging-pipe")) == 0 {
		t.Error("an identity's Chrome is not on the pipe")
	}
	var record struct{ PID int }
	if content, err := os.ReadFile(filepath.Join(h.IdentityProfile("work"), "webhelm-browser.json")); err != nil || json.Unmarshal(content, &record) != nil {
		t.Fatalf("no record of its Chrome: %v", err)
	}
	rig.Kill(t, record.PID)
	lost.Fails("js('1')", "browser_gone") // this session does not keep the next Chrome from closing

	s := start(site + "/in?as=marmalade")
	expectUser(s, "marmalade")
	if !s.WorkspaceSupported || h.Status().Browser.Running {
		t.Errorf("an identity has the extension, and does not need the shared Chrome: %+v", s.Started)
	}
	s.Exec(vault + `js("addEventListener('pagehide', () => localStorage.draft = 'left'); keep('in-indexeddb')")`)
	h.KillDaemon()
	expectUser(s, "marmalade")
	h.Must("session", "stop", s.ID)
	rig.Eventually(t, "the idle browser has closed", func() bool { return len(chromeProcesses(h, "")) == 0 })

	// Logins are not in the database.
	h.Must("daemon", "stop")
	databases, _ := filepath.Glob(filepath.Join(h.Dir, "webhelm.db*"))
	for _, path := range databases {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	s = start(site + "/me")
	expectUser(s, "marmalade")
	s.Expect(vault+`js('kept()'), js('localStorage.draft')`, `["in-indexeddb","left"]`)

	var list client.IdentityList
	h.JSON(&list, "identity", "list")
	if len(list.Identities) != 1 || !slices.Equal(list.Identities[0].Sessions, []string{s.ID}) {
		t.Errorf("listed %+v", list)
	}
	if result := h.Run("identity", "delete", "work"); result.Code() != "identity_busy" {
		t.Errorf("deleting it while in use: %+v", result)
	}
	profile := h.IdentityProfile("work")
	if len(holders(profile, "in-indexeddb")) == 0 {
		t.Error("the search cannot see what the profile holds")
	}
	h.Must("identity", "delete", "work", "--force")
	s.Fails("1", "unknown_session")
	if left := holders(h.Dir, "in-indexeddb"); len(left) > 0 || h.IdentityProfile("work") != "" {
		t.Errorf("after the deletion there is %q", left)
	}
	if result := h.Run("identity", "delete", "work"); result.Code() != "unknown_identity" {
		t.Errorf("deleting it again: %+v", result)
	}
}

func TestWhoChoosesAnIdentity(t *testing.T) {
	t.Parallel()
	h, ctx := rig.Shared(t, rig.Headless), context.Background()
	h.Start("")
	admin := h.Client()
	if made, err := admin.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Shop", Identity: new("shop")}); err != nil || made.Identity != "shop" {
		t.Fatal(made, err)
	}
	t.Cleanup(func() { _ = admin.DeleteWorkspace(ctx, "Shop", true) })
	if kept, err := admin.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Shop", Size: 3}); err != nil || kept.Identity != "shop" {
		t.Fatal(kept, err)
	}
	roots := []string{h.Work}
	for _, tc := range []struct {
		given client.Options
		asked client.StartOptions
		want  string
	}{
		{client.Options{}, client.StartOptions{Workspace: "Shop"}, "shop"},
		{client.Options{}, client.StartOptions{Workspace: "Shop", Isolated: true}, "not_allowed"},
		{client.Options{}, client.StartOptions{Identity: "../up"}, "invalid_argument"},
		{client.Options{}, client.StartOptions{Identity: "shop", Isolated: true}, "invalid_argument"},
		{client.Options{}, client.StartOptions{Identity: "shop", Offered: true}, "unsupported"},
		{client.Options{Roots: roots}, client.StartOptions{Identity: "shop"}, "not_allowed"},
		{client.Options{Roots: roots}, client.StartOptions{Workspace: "Shop"}, "not_allowed"},
		{client.Options{Roots: roots, Isolated: true}, client.StartOptions{Identity: "shop"}, "not_allowed"},
		{client.Options{Roots: roots, Identity: "mine"}, client.StartOptions{Identity: "shop"}, "not_allowed"},
		{client.Options{Roots: roots, Identity: "mine"}, client.StartOptions{Workspace: "Shop"}, "not_allowed"},
		{client.Options{Roots: roots, Identity: "mine"}, client.StartOptions{}, "mine"},
	} {
		tc.given.Home, tc.given.NoStart, tc.asked.Bound = h.Dir, true, true
		c, err := client.Connect(ctx, tc.given)
		if err != nil {
			t.Fatal(err)
		}
		started, err := c.StartSession(ctx, tc.asked)
		if got := started.Identity + string(fault.CodeOf(err)); got != tc.want {
			t.Errorf("given %+v, asked for %+v: got %s (%v), want %s", tc.given, tc.asked, got, err, tc.want)
		}
		if tc.given.Roots != nil {
			_, binding := c.EnsureWorkspace(ctx, client.WorkspaceOptions{Name: "Shop", Identity: new("")})
			if deleting := c.DeleteIdentity(ctx, "shop", true); fault.CodeOf(binding) != fault.NotAllowed || fault.CodeOf(deleting) != fault.NotAllowed {
				t.Errorf("a confined client managed identities: %v, %v", binding, deleting)
			}
		}
		c.Close()
	}
	for _, flags := range [][]string{{"--identity", ""}, {"--identity", "shop", "--isolated"}} {
		if result := h.Run(append([]string{"session", "start"}, flags...)...); result.Exit != 2 {
			t.Errorf("%q: %+v", flags, result)
		}
	}
}

// It runs alone, since it needs the shared Chrome for a second daemon.
func TestIdentitiesInOtherBrowsers(t *testing.T) {
	personal := rig.Shared(t, rig.Personal)
	for _, flag := range []string{"--identity=work", "--isolated"} {
		if result := personal.Run("session", "start", "--browser", "personal", flag); result.Code() != "unsupported" {
			t.Errorf("%s in a personal browser: %+v", flag, result)
		}
	}
	far, remote, site := rig.Shared(t, rig.Headless), rig.NewHome(t, rig.Headless), rig.Serve(t, &accounts{})
	far.Start("")
	remote.Setenv("BU_CDP_WS", far.Endpoint())
	if result := remote.Run("session", "start", "--identity", "work"); result.Code() != "unsupported" {
		t.Errorf("an identity in a remote browser: %+v", result)
	}
	expectUser(remote.Start(site+"/in?as=guest", "--isolated"), "guest")
	expectUser(remote.Start(site+"/me", "--isolated"), "")
}

func TestAPipelineRunsAsAnIdentity(t *testing.T) {
	t.Parallel()
	h, site := rig.Shared(t, rig.Headless), rig.Serve(t, &accounts{})
	recorded := h.Start(site+"/in?as=robot", "--isolated")
	recorded.Exec("assert wait_for_text('ready')")
	file := filepath.Join(h.Work, "sign-in.json")
	if err := os.WriteFile(file, []byte(h.Must("session", "export", recorded.ID)), 0o600); err != nil {
		t.Fatal(err)
	}
	h.Must("pipeline", "run", file, "--identity", "robot")
	expectUser(h.Start(site+"/me", "--identity", "robot"), "robot")
}
