//go:build apps

package apps

import (
	"fmt"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Each job's script is run once and saved. The routine then does every round with other values.
func TestUnwatchedRoutines(t *testing.T) {
	db := startMariaDB(t)
	db.query(t, shopTables)
	// The recording is round 0.
	db.query(t, "INSERT INTO shop.stock VALUES (0, 'Part 0', 0)")
	wordPress, phpMyAdmin, h := startWordPress(t, db), startPHPMyAdmin(t, db), rig.NewHome(t, rig.Headless)
	for name, saved := range map[string]struct {
		site   string
		job    job
		params map[string]string
	}{
		"post":       {wordPress, wordPressJobs(db)[0], map[string]string{"title": "Post %d", "text": "Text %d"}},
		"categories": {wordPress, wordPressJobs(db)[1], map[string]string{"parent": "Kitchen %d", "child": "Kettles %d"}},
		"price":      {phpMyAdmin, phpMyAdminJobs(db)[1], map[string]string{"part": "Part %d", "price": "%d.25"}},
	} {
		values := func(flag string, n int) (words []string) {
			for param, format := range saved.params {
				words = append(words, flag, param+"="+fmt.Sprintf(format, n))
			}
			return words
		}
		prelude := fmt.Sprintf("SITE, PASSWORD, n = %q, %q, 0\n", saved.site, appPassword)
		for _, script := range []string{saved.job.signIn, saved.job.script} {
			s := h.Start("", saved.job.flags...)
			s.Exec(prelude + script)
			h.Must("session", "stop", s.ID)
			if script == saved.job.script {
				h.Must(append([]string{"routine", "save", s.ID, name}, values("--param", 0)...)...)
			}
		}
		t.Log(h.Must("routine", "show", name))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n := 1; n <= rounds; n++ {
				result := h.Run(append(append([]string{"routine", "run", name}, values("--arg", n)...), saved.job.flags...)...)
				if got, want := saved.job.check(t, n, ""); got != want || result.Exit != 0 {
					t.Fatalf("round %d: %s\n got: %q\nwant: %q", n, result.Stdout, got, want)
				}
			}
			t.Logf("right %d times of %[1]d", rounds)
		})
	}
}
