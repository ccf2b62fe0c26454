//go:build soak

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	soakSessions = 32
	soakActions  = 10_000
	soakKills    = 20
	// soakIdentities have two sessions each.
	soakIdentities = 3
	// soakCalm is how many more actions the last daemon serves, twice, while its memory is watched.
	soakCalm  = 3_000
	soakLimit = 30 * time.Minute
)

// Each action types the session's own mark and presses a button that records it.
// A page that holds another's mark, or too few or too many, shows a lie.
const soakPage = `<input id=mark><button id=go onclick="note(mark.value)">Go</button>`

type soaker struct {
	*rig.Session
	// cookie is that of the session's identity, and "" for the shared login.
	cookie string
	// confirmed clicks must have landed; unknown ones were cut off by a crash, and may have.
	confirmed, unknown int
}

func (s *soaker) work(t *testing.T, done *atomic.Int64, until int64, deadline time.Time) {
	for done.Load() < until && !t.Failed() {
		if time.Now().After(deadline) {
			t.Errorf("only %d actions in %s", done.Load(), soakLimit)
		}
		result := s.Try(fmt.Sprintf(`for _ in range(5):
    fill_input('#mark', %[1]q, timeout=60); click('#go', timeout=60)
    assert js('truth.at(-1)', timeout=60) == %[1]q
    print('ok')
assert %[1]q in look(all=True, timeout=60) and js('document.cookie') == %[2]q`, s.ID, s.cookie))
		verified := strings.Count(result.Stdout, "ok\n")
		s.confirmed += verified
		done.Add(2 * int64(verified))
		if result.Code() == "daemon_unavailable" {
			s.unknown += 5 - verified
		} else if result.Exit != 0 {
			t.Errorf("%s: %s", s.ID, result.Stderr)
		}
	}
}

// view watches one session after another at the dashboard, of whichever daemon runs. Stop returns how many pictures came.
func view(h *rig.Home, soakers []*soaker) (stop func() int) {
	var stopped atomic.Bool
	var viewing sync.WaitGroup
	pictures := 0
	viewing.Go(func() {
		for turn := 0; !stopped.Load(); turn++ {
			var printed struct{ URL string }
			_ = json.Unmarshal([]byte(h.Run("dashboard").Stdout), &printed) // the daemon may just have been killed
			socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(printed.URL, "http")+"socket", nil)
			if err != nil {
				continue
			}
			s := soakers[turn%len(soakers)]
			_ = socket.SetReadDeadline(time.Now().Add(10 * time.Second))
			for _, action := range []string{"thumbnail", "timeline", "watch"} {
				_ = socket.WriteJSON(map[string]string{"action": action, "session": s.ID, "target": s.TargetID}) // a read fails too
			}
			for message := (struct{ Type string }{}); socket.ReadJSON(&message) == nil; {
				if message.Type == "picture" {
					pictures++
					_ = socket.WriteJSON(map[string]string{"action": "drawn"})
				}
			}
			response.Body.Close()
			socket.Close()
		}
	})
	return func() int {
		stopped.Store(true)
		viewing.Wait()
		return pictures
	}
}

func residentMB(pid int) int {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
	return kilobytes >> 10
}

func TestSoak(t *testing.T) {
	h := rig.NewHome(t, rig.Headless)
	h.Resize(soakSessions + 1)
	origin, began := serve(t, pages{"/": soakPage}), time.Now()
	h.Start("")
	h.Must("session", "stop", "--all")
	goroutines := h.Status().Daemon.Goroutines
	soakers := make([]*soaker, soakSessions)
	for i := range soakers {
		if identity := fmt.Sprint("user", i/2); i < 2*soakIdentities {
			soakers[i] = &soaker{Session: h.Start(origin, "--identity", identity), cookie: "is=" + identity}
			soakers[i].Exec(fmt.Sprintf("js('document.cookie = %q')", soakers[i].cookie))
		} else {
			soakers[i] = &soaker{Session: h.Start(origin)}
		}
	}
	stopViewing := view(h, soakers)
	defer stopViewing()
	stopPaying := pay(t, h)
	defer stopPaying()
	var done atomic.Int64
	workUntil := func(until int64, meanwhile func()) {
		var working sync.WaitGroup
		for _, s := range soakers {
			working.Go(func() { s.work(t, &done, until, began.Add(soakLimit)) })
		}
		meanwhile()
		working.Wait()
	}

	workUntil(soakActions, func() {
		for kill := int64(1); kill <= soakKills; kill++ {
			for done.Load() < kill*soakActions/(soakKills+1) && !t.Failed() {
				time.Sleep(10 * time.Millisecond)
			}
			h.KillDaemon()
		}
	})
	pid := h.Status().Daemon.PID
	workUntil(done.Load()+soakCalm, func() {})
	warm := residentMB(pid)
	workUntil(done.Load()+soakCalm, func() {})
	later := residentMB(pid)
	if later > warm+warm/4+4 {
		t.Errorf("the daemon grew from %d MB to %d MB", warm, later)
	}

	if pictures := stopViewing(); pictures < soakKills {
		t.Errorf("the dashboard's viewer got only %d pictures", pictures)
	}

	run, sent := stopPaying()
	if sent == 0 {
		t.Errorf("none of %d payments was sent", run)
	}
	t.Logf("%d payments were run, and %d sent", run, sent)

	for _, s := range soakers {
		var marks []string
		s.Decode("js('truth')", &marks)
		if strings.Join(marks, "") != strings.Repeat(s.ID, len(marks)) || len(marks) < s.confirmed || len(marks) > s.confirmed+s.unknown {
			t.Errorf("%s: %d confirmed and %d unknown clicks, and the page has %v", s.ID, s.confirmed, s.unknown, marks)
		}
	}
	if tabs, sharing := browserTabs(t, h), soakSessions-2*soakIdentities; len(tabs) != sharing+1 {
		t.Errorf("the shared Chrome has %d tabs for %d sessions and the person", len(tabs), sharing)
	}
	h.Must("session", "stop", "--all")
	rig.Eventually(t, "no tab, interpreter or goroutine is left over", func() bool {
		interpreters := 0
		for _, command := range h.Processes() {
			if strings.Contains(command, "python") {
				interpreters++
			}
		}
		return len(browserTabs(t, h)) == 1 && interpreters <= 1 && h.Status().Daemon.Goroutines <= goroutines+4 // the spare's
	})
	t.Logf("%d actions and %d kills in %s; the daemon held %d MB, then %d MB", done.Load(), soakKills, time.Since(began).Round(time.Second), warm, later)
}
