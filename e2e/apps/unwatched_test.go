//go:build apps

package apps

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const rounds = 20

// job is a script with no look and no wait, in which n is the round.
type job struct {
	name, signIn, script string
	flags                []string
	// check gets the round and what the script printed.
	check func(t *testing.T, n int, printed string) (got, want string)
}

const wordPressSignIn = `goto_url(SITE + '/wp-login.php'); fill_input('label=Username', 'ada'); fill_input('label=Password', PASSWORD); click('text=Log In')`

func wordPressJobs(db mariaDB) []job {
	return []job{{
		name: "a post in the block editor",
		// Only the first visit shows the tour.
		signIn: wordPressSignIn + `; goto_url(SITE + '/wp-admin/post-new.php'); click('label=Close dialog')`,
		script: `
goto_url(SITE + '/wp-admin/post-new.php')
fill_input('label=Add title', f'Post {n}')
click('label=Add default block')
fill_input('label=Empty block', f'Text {n}')
click('role=button[name="Publish"]')
click('role=region[name="Editor publish"] >> role=button[name="Publish"]')`,
		check: func(t *testing.T, n int, _ string) (string, string) {
			return db.query(t, fmt.Sprintf("SELECT post_status, post_content FROM blog.wp_posts WHERE post_type = 'post' AND post_title = 'Post %d'", n)),
				fmt.Sprintf("publish\t<!-- wp:paragraph -->\n<p>Text %d</p>\n<!-- /wp:paragraph -->", n)
		},
	}, {
		name: "two categories", signIn: wordPressSignIn, script: `
goto_url(SITE + '/wp-admin/edit-tags.php?taxonomy=category')
fill_input('label=Name', f'Kitchen {n}'); click('role=button[name="Add New Category"]')
fill_input('label=Name', f'Kettles {n}'); select_option('label=Parent Category', f'Kitchen {n}'); click('role=button[name="Add New Category"]')`,
		check: func(t *testing.T, n int, _ string) (string, string) {
			return db.query(t, fmt.Sprintf(`SELECT parent.name FROM blog.wp_terms child JOIN blog.wp_term_taxonomy USING (term_id)
				JOIN blog.wp_terms parent ON parent.term_id = parent WHERE child.name = 'Kettles %d'`, n)), fmt.Sprint("Kitchen ", n)
		},
	}}
}

func phpMyAdminJobs(db mariaDB) []job {
	return []job{{
		name: "paging through 230 rows", script: `
goto_url(SITE + '/index.php?route=/sql&db=shop&table=orders&pos=0')
rows = []
for page in range(10):
    if page: click('role=button[name=">"] >> nth=0')
    rows += get_table('table.table_results')[1:]
print('\n'.join('\t'.join(row[4:7]) for row in rows))`,
		check: func(t *testing.T, _ int, printed string) (string, string) {
			return printed, db.query(t, "SELECT * FROM shop.orders ORDER BY id")
		},
	}, {
		// phpMyAdmin keeps one position in a table for each login, so this job would turn the other's page back.
		name: "editing a row", flags: []string{"--identity", "editor"}, script: `
goto_url(SITE + '/index.php?route=/sql&db=shop&table=stock')
click(f'tr:has-text("Part {n}") >> text=Edit')
fill_input('tr:has-text("price") >> role=textbox', f'{n}.25')
click('role=button[name="Go"] >> nth=0')`,
		check: func(t *testing.T, n int, _ string) (string, string) {
			return db.query(t, fmt.Sprintf("SELECT id, price FROM shop.stock WHERE id >= %d AND price > 0", n)), fmt.Sprintf("%d\t%[1]d.25", n)
		},
	}}
}

func redmineJobs(database string) []job {
	return []job{{
		name:   "a ticket whose form is drawn anew",
		signIn: `goto_url(SITE + '/login'); fill_input('label=Login', 'admin'); fill_input('label=Password', PASSWORD); press_key('Enter')`,
		script: `
goto_url(SITE + '/projects/shop/issues/new')
select_option('label=Tracker', 'Support'); fill_input('label=Subject', f'Lamp {n}'); fill_input('label=Description', f'It flickers, {n} times')
select_option('label=Priority', 'High'); fill_input('label=Due date', '2099-08-19'); click('text="Create"')`,
		check: func(t *testing.T, n int, _ string) (string, string) {
			query := fmt.Sprintf(`SELECT trackers.name, issues.description, enumerations.name, due_date FROM issues
				JOIN trackers ON trackers.id = tracker_id JOIN enumerations ON enumerations.id = priority_id WHERE subject = 'Lamp %d'`, n)
			return run(t, exec.Command("sqlite3", "-cmd", ".timeout 30000", database, query)), fmt.Sprintf("Support|It flickers, %d times|High|2099-08-19", n)
		},
	}}
}

const shopTables = `CREATE DATABASE shop; USE shop;
CREATE TABLE orders (id INT PRIMARY KEY, item VARCHAR(40), price DECIMAL(8,2)); INSERT INTO orders SELECT seq, CONCAT('Item ', seq), seq FROM seq_1_to_230;
CREATE TABLE stock (id INT PRIMARY KEY, item VARCHAR(40), price DECIMAL(8,2)); INSERT INTO stock SELECT seq, CONCAT('Part ', seq), 0 FROM seq_1_to_20`

// The jobs run all at once, which loads the machine. Each round's session is stopped right after its last press.
func TestUnwatchedJobs(t *testing.T) {
	db := startMariaDB(t)
	db.query(t, shopTables)
	redmine, database := startRedmine(t)
	sites := map[string][]job{startWordPress(t, db): wordPressJobs(db), startPHPMyAdmin(t, db): phpMyAdminJobs(db), redmine: redmineJobs(database)}
	h := rig.Shared(t, rig.Headless)
	play := func(t *testing.T, site, script string, n int, flags []string) rig.Result {
		s := h.For(t).Start("", flags...)
		defer h.Run("session", "stop", s.ID)
		return s.Try(fmt.Sprintf("SITE, PASSWORD, n = %q, %q, %d\n%s", site, appPassword, n, script))
	}
	for site, jobs := range sites {
		for _, j := range jobs {
			if result := play(t, site, j.signIn, 0, j.flags); result.Exit != 0 {
				t.Fatalf("signing in for %s: %s", j.name, result.Stderr)
			}
		}
	}
	for site, jobs := range sites {
		for _, j := range jobs {
			t.Run(j.name, func(t *testing.T) {
				t.Parallel()
				right := 0
				for n := 1; n <= rounds; n++ {
					result := play(t, site, j.script, n, j.flags)
					if got, want := j.check(t, n, strings.TrimSpace(result.Stdout)); got != want || result.Exit != 0 {
						t.Errorf("round %d: %s\n got: %q\nwant: %q", n, result.Stderr, got, want)
					} else {
						right++
					}
				}
				t.Logf("right %d times of %d", right, rounds)
			})
		}
	}
}
