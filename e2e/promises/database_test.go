package promises

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	// siteMark stands for the test server's origin in recorded files.
	siteMark = "@SITE@"
	// browserMark stands for the address of a browser that has ended. Its port may be another program's by now.
	browserMark = "@BROWSER@"
	// baseMark stands for the folder that holds the state folder and the working directory.
	baseMark = "@BASE@"
)

// identities are those in a recorded database.
var identities = []string{"seller", "buyer@shop.test"}

// localValues pairs each mark in a recorded database with what it stands for on this machine.
func localValues(h *rig.Home, origin string) [][2]string {
	return [][2]string{
		{siteMark, origin},
		{browserMark, strings.Replace(origin, "http", "ws", 1)},
		{baseMark, filepath.Dir(h.Dir)},
		{"@PATH@", os.Getenv("PATH")},
	}
}

type database struct {
	*sql.DB
	t *testing.T
}

func openDatabase(t *testing.T, h *rig.Home) database {
	db, err := sql.Open("sqlite", filepath.Join(h.Dir, "webhelm.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return database{db, t}
}

func (db database) exec(query string, args ...any) {
	db.t.Helper()
	_, err := db.Exec(query, args...)
	check(db.t, err)
}

func (db database) column(query string, args ...any) (values []string) {
	db.t.Helper()
	rows, err := db.Query(query, args...)
	check(db.t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		check(db.t, rows.Scan(&value))
		values = append(values, value)
	}
	check(db.t, rows.Err())
	return values
}

func (db database) tables() []string {
	return db.column(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`)
}

// replace edits every text in the database.
func (db database) replace(from, to string) {
	for _, table := range db.tables() {
		for _, name := range db.column(`SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'`, table) {
			db.exec(fmt.Sprintf(`UPDATE %s SET %s = replace(%[2]s, ?, ?)`, table, name), from, to)
		}
	}
}

// redate moves the times by which the daemon forgets old rows, as if the database had been written in 2100.
// No row is then too old, and the answers do not depend on the day of the test.
func (db database) redate() {
	var written int64
	check(db.t, db.QueryRow(`SELECT max(last_used_at) FROM sessions`).Scan(&written))
	for _, update := range []string{
		`UPDATE sessions SET created_at = created_at + ?1, last_used_at = last_used_at + ?1`,
		`UPDATE activity SET at = at + ?1`,
		`UPDATE queue SET created_at = created_at + ?1, due_at = iif(due_at > 0, due_at + ?1, 0)`,
	} {
		db.exec(update, time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()-written)
	}
}

// restore gives a home the release's database, and returns the questions that read all of it back.
func restore(t *testing.T, h *rig.Home, commit, origin string) (questions []string) {
	check(t, os.MkdirAll(h.Dir, 0o700))
	check(t, os.WriteFile(filepath.Join(h.Dir, "webhelm.db"), recorded(t, commit, "webhelm.db"), 0o600))
	db := openDatabase(t, h)
	defer db.Close()
	for _, pair := range localValues(h, origin) {
		db.replace(pair[0], pair[1])
	}
	db.redate()
	for _, table := range db.tables() {
		if len(db.column(`SELECT 1 FROM `+table)) == 0 {
			t.Errorf("the recorded table %s is empty, so nothing shows that it opens", table)
		}
	}
	if commit != firstRelease {
		questions = append(questions, "identity list")
	}
	questions = append(questions, "session list", "platform queue list --all", "harness list", "agent list --json")
	return append(questions, db.column(`
		SELECT 'session log ' || id FROM sessions UNION ALL
		SELECT 'session export ' || session_id FROM activity WHERE helper = 'fill_input' GROUP BY session_id UNION ALL
		SELECT 'harness status ' || name FROM harness_profiles UNION ALL
		SELECT 'agent show --json ' || id FROM conversations`)...)
}

// lacks lists where got differs from want. It may have more keys.
func lacks(path string, got, want any) (found []string) {
	switch want := want.(type) {
	case object:
		held, _ := got.(object)
		for key, inner := range want {
			// These tell of the daemon that answers, not of what was stored.
			if key != "supervisorPid" && key != "supervisorStatus" && key != "updatedAt" && key != "idle_seconds" {
				found = append(found, lacks(path+"."+key, held[key], inner)...)
			}
		}
		return found
	case []any:
		held, _ := got.([]any)
		if len(held) != len(want) {
			return []string{fmt.Sprintf("%s has %d entries, want %d", path, len(held), len(want))}
		}
		for i := range want {
			found = append(found, lacks(fmt.Sprintf("%s[%d]", path, i), held[i], want[i])...)
		}
		return found
	}
	if got != want {
		return []string{fmt.Sprintf("%s is %v, want %v", path, got, want)}
	}
	return nil
}

// readBack returns, as JSON with marks, all that a home's program says of the release's database.
func readBack(t *testing.T, h *rig.Home, commit, origin string) string {
	h.Setenv("TZ", "UTC")
	answers := object{}
	for _, question := range restore(t, h, commit, origin) {
		var answer any
		h.JSON(&answer, strings.Fields(question)...)
		answers[question] = answer
	}
	answers["workspaces"] = call(t, h, "status", nil).(object)["workspaces"]
	text := encode(answers)
	for _, pair := range localValues(h, origin) {
		text = strings.ReplaceAll(text, pair[1], pair[0])
	}
	return text + "\n"
}

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, commit string) {
		h, site := rig.NewHome(t, rig.Headless), newLockedChat(t)
		var got, want object
		check(t, json.Unmarshal([]byte(readBack(t, h, commit, site.origin)), &got))
		check(t, json.Unmarshal(recorded(t, commit, "answers.json"), &want))
		for _, difference := range lacks("", got, want) {
			t.Error(difference)
		}

		t.Run("a waiting instruction reaches its conversation", func(t *testing.T) {
			id := got["agent list --json"].(object)["conversations"].([]any)[0].(object)["id"]
			resumed := call(t, h, "agent.control", object{"id": id, "control": object{"type": "pause"}})
			if !strings.Contains(encode(resumed), waitingInstruction) {
				t.Errorf("the conversation is %s", encode(resumed))
			}
		})
		t.Run("a queued message is tried with its stored settings", func(t *testing.T) {
			h.For(t).Must("platform", "queue", "resolve", awaitQueued(t, h, "BLOCKED"), "--retry")
			rig.Eventually(t, "the stored thread is opened on the stored site", site.visited.Load)
		})
		t.Run("each identity has its login and its storage", func(t *testing.T) {
			if commit == firstRelease {
				t.Skip("it had no identities")
			}
			for _, name := range identities {
				s := h.For(t).Start(site.origin+"/account", "--identity", name)
				s.Expect(`get_text(), js('localStorage.draft')`, fmt.Sprintf(`["Signed in as %s","%[1]s's ☕"]`, name))
			}
			for path, content := range h.For(t).Stored() {
				if strings.Contains(content, "'s ☕") {
					t.Errorf("%s still holds an identity's storage", path)
				}
			}
		})
	})
}
