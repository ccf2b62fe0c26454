package platforms_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// shop has a login, counts its visits by path, and holds /slow until it is released.
type shop struct {
	origin  string
	release func()

	mu     sync.Mutex
	visits map[string]int
}

func newShop(t *testing.T) *shop {
	released := make(chan struct{})
	s := &shop{visits: map[string]int{}, release: sync.OnceFunc(func() { close(released) })}
	s.origin = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits[r.URL.Path]++
		s.mu.Unlock()
		title := "stranger"
		if cookie, err := r.Cookie("user"); err == nil {
			title = cookie.Value
		}
		switch r.URL.Path {
		case "/login":
			http.SetCookie(w, &http.Cookie{Name: "user", Value: "ada", MaxAge: 3600})
			http.Redirect(w, r, "/welcome", http.StatusFound)
			return
		case "/slow":
			<-released
		case "/agent":
			title += map[bool]string{true: " headless", false: " headed"}[strings.Contains(r.UserAgent(), "Headless")]
		}
		fmt.Fprintf(w, `<!doctype html><title>%s</title><script>setTimeout(() => document.documentElement.id = 'late', 300)</script>`, title)
	}))
	t.Cleanup(s.release)
	return s
}

func (s *shop) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visits[path]
}

func (s *shop) await(t *testing.T, path string, visits int) {
	t.Helper()
	rig.Within(t, 2*rig.Patience, fmt.Sprint(visits, " visits to ", path), func() bool { return s.count(path) >= visits })
}

// browserRuns reports whether a browser's main process has the profile's folder open.
func browserRuns(h *rig.Home, profile string) bool {
	for _, line := range h.Processes() {
		if strings.Contains(line, filepath.Join("profiles", profile, "browser-profile")) && !strings.Contains(line, "--type=") && !strings.Contains(line, "crashpad") {
			return true
		}
	}
	return false
}

func (u user) init(config object) reply { return u.pipe(config, "harness", "init", "-") }

func (u user) execute(execution, task object) reply {
	return u.pipe(object{"version": "1", "execution": execution, "task": task}, "harness", "execute", "-")
}

func (u user) awaitState(profile, key string, want any) (status reply) {
	u.t.Helper()
	rig.Within(u.t, 2*rig.Patience, fmt.Sprint(profile, " to have ", key, " ", want), func() bool {
		status = u.run("harness", "status", profile).ok()
		return status.at("state."+key) == want
	})
	return status
}

func opening(url string) object {
	return object{"adapter": "generic", "action": "open", "input": object{"url": url}}
}

func TestLoginOutlastsTheBrowser(t *testing.T) {
	t.Parallel()
	h, s := newHome(t, rig.Headed), newShop(t)
	u := as(t, h)
	config := object{"name": "shop", "adapter": "generic", "defaultAction": "open", "colour": "red",
		"browser": object{"startUrl": s.origin + "/login", "debugPort": rig.FreePort(t)}, "adapterConfig": object{"url": s.origin + "/agent", "waitForSelector": "#late"}}
	u.init(config).ok().has(object{"profile": "shop", "config.browser.headless": true, "warnings": []string{"dropped the unknown key colour"}})
	u.run("harness", "status", "shop").ok().has(object{"state": object{}})
	u.run("harness", "bootstrap", "shop", "--close").ok().has(object{"closed": false})

	port := u.run("harness", "bootstrap", "shop").ok().has(object{"alreadyRunning": false}).at("port")
	s.await(t, "/welcome", 1)
	h.KillDaemon()
	u.run("harness", "bootstrap", "shop").ok().has(object{"alreadyRunning": true, "port": port})
	u.run("harness", "run", "shop").ok().has(object{"result.title": "ada headed"})
	u.init(object{"name": "guest", "adapter": "generic", "browser": object{"connection": "cdp", "cdpUrl": fmt.Sprint("http://127.0.0.1:", port)}}).ok()
	u.run("harness", "run", "guest", "open", "--args", `{"url": "`+s.origin+`/agent"}`).ok().has(object{"result.title": "ada headed"})
	equal(t, "a browser during the bootstrap", browserRuns(h, "shop"), true)
	u.run("harness", "bootstrap", "guest").fails("unsupported")
	u.run("harness", "bootstrap", "shop", "--close").ok().has(object{"closed": true})
	equal(t, "a browser after the bootstrap", browserRuns(h, "shop"), false)

	result := object{"url": s.origin + "/agent", "title": "ada headless"}
	u.run("harness", "run", "shop").ok().has(object{"": object{"status": "ok", "action": "open", "result": result}})
	u.run("harness", "status", "shop").ok().has(object{"state.status": "IDLE", "state.lastAction": "open", "state.lastResult": result, "state.lastError": nil})
	equal(t, "a browser after a run", browserRuns(h, "shop"), false)

	u.run("harness", "run", "shop", "--args", `{"waitForSelector": "[["}`).fails("invalid_selector")
	u.run("harness", "status", "shop").ok().has(object{"state.status": "ERROR"})
	equal(t, "a browser after a failed run", browserRuns(h, "shop"), false)

	config["browser"] = object{"headless": false}
	u.init(config).ok()
	u.run("harness", "run", "shop").ok().has(object{"result.title": "ada headed"})
	config["browser"] = object{"executablePath": filepath.Join(t.TempDir(), "chrome")}
	u.init(config).ok()
	u.run("harness", "run", "shop").fails("browser_not_found")
	u.run("harness", "list").ok().has(object{"profiles": []string{"guest", "shop"}})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	h, s := newHome(t, rig.Headless), newShop(t)
	u, once := as(t, h), object{"mode": "once"}

	u.execute(once, opening("ftp://shop.test/")).fails("SCRIPT_INVALID").has(object{"status": "rejected", "issues.0.path": "task.input.url"})
	u.run("harness", "list").ok().has(object{"profiles": []string{}})

	script := func(path string) object {
		return object{"version": "1", "execution": once, "task": opening(s.origin + path)}
	}
	first, second := u.begin(script("/login"), "harness", "execute", "-"), u.begin(script("/b"), "harness", "execute", "-")
	u.finish(first).ok().has(object{"result.url": s.origin + "/welcome", "mode": "once", "executionId": "script-generic-default"})
	u.finish(second).ok().has(object{"result.url": s.origin + "/b"})
	u.execute(once, opening(s.origin+"/agent")).ok().has(object{"result.title": "ada headless"})

	every := object{"mode": "interval", "id": "watch", "intervalMinutes": 600}
	u.execute(every, opening(s.origin+"/slow")).ok().has(object{"status": "started", "executionId": "watch", "mode": "interval"})
	s.await(t, "/slow", 1)
	u.execute(every, opening("nonsense")).fails("SCRIPT_INVALID")
	u.run("harness", "status", "watch").ok().has(object{"config.adapterConfig.url": s.origin + "/slow", "state.supervisorStatus": "RUNNING"})
	u.run("harness", "stop", "watch").fails("profile_busy")
	u.execute(every, opening(s.origin+"/next")).ok().has(object{"status": "started"})
	equal(t, "visits before the old run has ended", s.count("/next"), 0)
	s.release()
	u.awaitState("watch", "lastSupervisorOutcome.result.url", s.origin+"/next").has(object{"state.supervisorStatus": "WAITING"})
	equal(t, "visits of the old script", s.count("/slow"), 1)

	pid := u.run("status").ok().at("daemon.pid")
	u.run("harness", "start", "watch").ok().has(object{"status": "already-running", "pid": pid})
	u.run("harness", "stop", "watch").ok().has(object{"": object{"status": "stopped", "pid": pid}})
	u.run("harness", "status", "watch").ok().has(object{"state.supervisorStatus": "STOPPED", "state.supervisorPid": nil, "state.nextRunAt": nil})
	u.run("harness", "stop", "watch").ok().has(object{"": object{"status": "stopped", "pid": nil}})
	u.run("harness", "start", "script-generic-default").fails("invalid_config", "interval")
	u.run("harness", "status", "nobody").fails("unknown_profile")
}

func TestSupervisorAcrossRestarts(t *testing.T) {
	t.Parallel()
	h, s := newHome(t, rig.Headless), newShop(t)
	u := as(t, h)
	start := func(name, path, resume string, schedule object) {
		schedule["type"] = "interval"
		u.init(object{"name": name, "adapter": "generic", "defaultAction": "open", "schedule": schedule,
			"lifecycle": object{"resumePolicy": resume}, "adapterConfig": object{"url": path}}).ok()
		u.run("harness", "start", name).ok().has(object{"status": "started"})
	}
	start("patient", s.origin+"/patient", "automatic", object{"intervalMinutes": 600, "runOnStart": false})
	start("failing", "no URL", "automatic", object{"intervalMinutes": 0.005})
	start("resumed", s.origin+"/slow", "automatic", object{"intervalMinutes": 600})
	start("manual", s.origin+"/slow", "manual", object{"intervalMinutes": 600})
	due := u.run("harness", "status", "patient").ok().at("state.nextRunAt")
	s.await(t, "/slow", 2)

	h.KillDaemon()
	u.run("harness", "status", "manual").ok().has(object{"state.supervisorStatus": "STOPPED", "state.status": "ERROR"})
	rig.Within(t, 2*rig.Patience, "the crashed run's browser to be closed", func() bool { return !browserRuns(h, "manual") })
	s.await(t, "/slow", 3)
	s.release()
	u.awaitState("resumed", "lastSupervisorOutcome.status", "ok")
	equal(t, "a browser after the resumed run", browserRuns(h, "resumed"), false)

	u.run("daemon", "stop").ok()
	failed := u.awaitState("failing", "lastSupervisorOutcome.status", "failed").at("state.lastRunAt")
	rig.Within(t, 2*rig.Patience, "the loop to go on after a failure", func() bool { return u.run("harness", "status", "failing").at("state.lastRunAt") != failed })
	u.run("harness", "status", "patient").ok().
		has(object{"state.supervisorStatus": "WAITING", "state.nextRunAt": due, "state.supervisorPid": u.run("status").at("daemon.pid")})
	equal(t, "visits", []int{s.count("/slow"), s.count("/patient")}, []int{3, 0})
}

func TestTriggerLease(t *testing.T) {
	t.Parallel()
	h, site := newHome(t, rig.Headed), newChatSite(t, quirks{LoggedOut: true})
	u, profile := as(t, h, site.env()), "script-chatgpt-default"
	task := object{"adapter": "chatgpt", "action": "trigger", "input": object{"prompt": "report"},
		"target": object{"project": object{"mode": "none"}, "conversation": object{"mode": "new"}}}

	u.execute(object{"mode": "once"}, task).ok().has(object{"status": "ok", "result.status": "unavailable"})
	u.run("harness", "status", profile).ok().has(object{"config.browser.headless": false, "config.browser.startMinimized": true, "state.lastTriggerAtMs": nil})
	site.change(func() { site.quirks.LoggedOut = false })
	u.run("harness", "run", profile).ok().has(object{"result.status": "triggered"})
	if left := u.run("harness", "run", profile).ok().has(object{"status": "busy"}).number("retryAfterMs"); left < 45*60e3 || left > 50*60e3 {
		t.Errorf("retryAfterMs is %v, want a little under 50 minutes", left)
	}

	// The daemon dies with the message on its way, and a script ignores the lease.
	site.change(func() { site.quirks.Swallow = true })
	cmd := u.begin(object{"version": "1", "execution": object{"mode": "once"}, "task": task}, "harness", "execute", "-")
	rig.Within(t, 2*rig.Patience, "the second send", func() bool { return len(site.sends()) == 2 })
	h.KillDaemon()
	u.finish(cmd).fails("daemon_unavailable")
	blocked := object{"status": "blocked", "reason": "UNRECONCILED_AMBIGUOUS_TRIGGER"}
	u.run("harness", "run", profile, "--force").ok().has(blocked)
	u.run("harness", "run", profile, "list_projects").ok().has(object{"result.projects": []string{"Research", "Research notes"}})

	site.change(func() { site.quirks = quirks{RateLimit: true} })
	u.run("harness", "run", profile, "--force", "--args", `{"acknowledgeAmbiguous": true, "prompt": "again"}`).ok().has(object{"result.status": "ambiguous"})
	u.run("harness", "run", profile).ok().has(blocked)
	u.run("harness", "run", profile, "--args", `{"acknowledgeAmbiguous": true}`).ok().has(object{"status": "busy"})

	u.init(object{"name": profile, "adapter": "chatgpt", "schedule": object{"type": "interval", "intervalMinutes": 600},
		"runPolicy": object{"busyRetryMinutes": 2}, "adapterConfig": object{"trigger": object{"prompt": "scheduled"}}}).ok()
	u.run("harness", "start", profile).ok()
	waiting := u.awaitState(profile, "lastSupervisorOutcome.status", "busy")
	if wait := waiting.number("state.nextRunAt") - waiting.number("state.lastRunAt"); wait < 2*60e3 || wait > 10*60e3 {
		t.Errorf("the next run is %v ms after the last, want busyRetryMinutes", wait)
	}
	equal(t, "received", site.sends(), []sent{{Text: "report"}, {Text: "report"}, {Text: "again"}})
}
