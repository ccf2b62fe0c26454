package batches

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/webhelm/webhelm/e2e/rig"
)

type schedule struct {
	ID        string
	NextRunAt time.Time `json:"next_run_at"`
	LastRunAt time.Time `json:"last_run_at"`
	LastError string    `json:"last_error"`
}

func schedules(h *rig.Home) []schedule {
	var list struct{ Schedules []schedule }
	h.JSON(&list, "routine", "schedules")
	return list.Schedules
}

// sleepThrough has every schedule's time pass while the daemon is down.
func sleepThrough(t *testing.T, h *rig.Home) {
	h.Must("daemon", "stop")
	db, err := sql.Open("sqlite", filepath.Join(h.Dir, "webhelm.db")+"?_pragma=busy_timeout(30000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `UPDATE harness_profiles SET state = json_set(state, '$.nextRunAt', 1)`); err != nil {
		t.Fatal(err)
	}
	h.Must("status")
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s, folder := newShop(t, h), t.TempDir()
	h.Start(s.origin + "/login?user=ada")
	h.Start(s.origin+"/login?user=bob", "--identity", "seller")
	h.Setenv("TZ", "Asia/Kathmandu")
	book := func(item string, flags ...string) []string {
		return append([]string{"routine", "schedule", "add", "--cron", "0 8 29 2 *", "--arg", "item=" + item}, flags...)
	}
	report := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(folder, name))
		return string(content)
	}
	tell := func(name string) string {
		return `{ cat; echo "$WEBHELM_ROUTINE $WEBHELM_ERROR"; } >> ` + filepath.Join(folder, name)
	}
	bad := "bad $(touch " + filepath.Join(folder, "ran") + ")"

	wantAll(t, h.Run("routine", "schedule", "add", "--cron", "0 8 * * *").Stderr, "needs the argument item")
	wantAll(t, h.Run(book("A", "--cron", "daily")...).Stderr, "no cron expression")
	wantAll(t, h.Run(book("A", "--browser", "mine")...).Stderr, "not a kind of browser")
	wantAll(t, h.Must(book("A")...), "-02-29T08:00:00+05:45")
	h.Must(book("A")...)
	wantAll(t, h.Run("routine", "delete", "add").Stderr, "has a schedule", "routine unschedule add")
	h.Must(book("B", "--identity", "seller")...)
	h.Must(book(bad, "--on-failure", tell("bad"))...)
	h.Must(book("held", "--on-failure", tell("held"))...)
	wantAll(t, h.Must("harness", "list"), `"profiles": []`)

	sleepThrough(t, h)
	sent := "A by ada,B by bob," + bad + " by ada,held by ada"
	rig.Eventually(t, "three runs end, and one waits", func() bool {
		ended := 0
		for _, one := range schedules(h) {
			if !one.LastRunAt.IsZero() {
				ended++
			}
		}
		return ended == 3 && s.got() == sent && strings.Contains(report("bad"), "add unexpected_outcome")
	})
	wantAll(t, report("bad"), bad+" is sold out")
	if _, err := os.Stat(filepath.Join(folder, "ran")); err == nil {
		t.Error("the shell ran the page's text")
	}
	worker := rig.DialDevTools(t, h.Endpoint())
	rig.Eventually(t, "a notification", func() bool {
		return strings.Contains(worker.InWorker(t, `chrome.notifications.getAll().then(Object.keys).then(String)`), "notice")
	})

	h.KillDaemon()
	h.Must("status")
	rig.Eventually(t, "word of the run that was cut off", func() bool { return strings.Contains(report("held"), "add daemon_unavailable") })
	all := schedules(h)
	for _, one := range all {
		if one.NextRunAt.Before(time.Now()) {
			t.Errorf("%+v is due again", one)
		}
	}
	if len(all) != 4 || s.got() != sent {
		t.Fatalf("the shop got %s, from %+v", s.got(), all)
	}
	wantAll(t, h.Must("routine", "unschedule", all[0].ID), all[0].ID)
	wantAll(t, h.Must("routine", "unschedule", "add"), all[1].ID, all[2].ID, all[3].ID)
	wantAll(t, h.Run("routine", "unschedule", "add").Stderr, "not_found")
}
