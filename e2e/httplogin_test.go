package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// serveGuarded lets ada in. Its /away leads to another site, which must never get her password.
func serveGuarded(t *testing.T, password string) string {
	other := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another origin got a login")
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="Other"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	return rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, word, _ := r.BasicAuth(); {
		case r.URL.Path == "/open" || r.URL.Path == "/favicon.ico":
			fmt.Fprint(w, `<!doctype html><a href=/reports>Reports</a>`)
		case r.URL.Path == "/away" && r.Header.Get("Cookie") == "away=1":
			http.Redirect(w, r, other, http.StatusFound)
		case user == "ada" && word == password:
			fmt.Fprint(w, `<!doctype html>Welcome <form method=post><button>Send</button></form>`)
		default:
			if r.URL.Path == "/away" {
				w.Header().Set("Set-Cookie", "away=1; Path=/away")
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="Staff"`)
			http.Error(w, "Who are you?", http.StatusUnauthorized)
		}
	}))
}

func TestASecretAnswersAnHTTPLogin(t *testing.T) {
	t.Parallel()
	const password, token = "staple-b4ttery-91", "YWRhOnN0YXBsZS1iNHR0ZXJ5LTkx"
	for _, mode := range rig.HeadlessAnd(rig.Personal) {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			h := rig.NewHome(t, mode)
			for name, host := range map[string]string{"staff": "127.0.0.1", "elsewhere": "example.test"} {
				set := h.Command("secret", "set", name, "--for", host)
				set.Stdin = strings.NewReader(password)
				if result := rig.Finish(set); result.Exit != 0 {
					t.Fatal(result)
				}
			}
			signIn := func(flags ...string) *rig.Session {
				s := h.Start(serveGuarded(t, password)+"/open", flags...)
				s.Fails(`http_login("ada", "staff")`, "no_dialog")
				expectParts(t, s.Exec(`print(click("text=Reports"), list_secrets())`), "'status': 401", "answer with http_login(", "['staff']")
				s.Fails(`http_login("ada", "elsewhere")`, "not_allowed")
				s.Fails(`http_login("bob", "staff")`, "input_rejected")
				seen := s.Exec(`http_login("ada", "staff"); print(get_text("body"), reload(), drain_events())`)
				if !strings.HasPrefix(seen, "Welcome") || !strings.Contains(seen, "Basic ***") || strings.Contains(seen, token) {
					t.Errorf("%v: the agent should be signed in, and not see the password: %.3000s", flags, seen)
				}
				return s
			}
			signIn("--allow", "127.0.0.1").Fails(`goto_url(page_info()["url"].replace("127.0.0.1", "localhost"))`, "host_not_allowed")
			signIn("--writes", "ask").Fails(`click("text=Send", timeout=2)`, "write_held")
			s := signIn() // beside those, whose requests are checked at the browser too

			s.Exec(fmt.Sprintf(`new_tab(%q); assert http_login("ada", "staff")["status"] == 401; close_tab()`, serveGuarded(t, password)+"/away"))
			h.KillDaemon()
			if seen := s.Exec(`page_info(); reload(); print(get_text("body"), drain_events())`); !strings.Contains(seen, "Basic ***") || strings.Contains(seen, token) {
				t.Errorf("after a restart the login should still be blotted out: %.3000s", seen)
			}
			for path, content := range h.Stored() {
				if strings.Contains(content, password) || strings.Contains(content, token) {
					t.Errorf("%s holds the password", path)
				}
			}
		})
	}
}

func TestARoutineAnswersAnHTTPLogin(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	set := h.Command("secret", "set", "reports", "--for", "127.0.0.1")
	set.Stdin = strings.NewReader("staple-b4ttery-92")
	if result := rig.Finish(set); result.Exit != 0 {
		t.Fatal(result)
	}
	site := serveGuarded(t, "staple-b4ttery-92")
	h.Start(site + "/open").Exec(`click("text=Reports"); http_login("ada", "reports"); get_text("body"); save_routine("reports")`)
	// Chrome still has the login in the shared jar, and asks for it in a new one.
	for _, flags := range [][]string{nil, {"--isolated"}} {
		expectParts(t, h.Must(append([]string{"routine", "run", "reports"}, flags...)...), "Welcome")
	}
	h.Start(site + "/open").Exec(`click("text=Reports"); get_text("body"); save_routine("reports-signed-in")`)
	if result := h.Run("routine", "run", "reports-signed-in", "--isolated"); result.Code() != "login_expired" {
		t.Errorf("without the login, a routine that was saved with it gave %+v", result)
	}
}
