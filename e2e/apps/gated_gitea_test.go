//go:build gitea

package apps

import (
	"os/exec"
	"path/filepath"
	"testing"
)

const giteaContent = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=30)
for query in ('name, description, is_private FROM repository', 'name, content, is_closed FROM issue', 'type, content FROM comment', 'name FROM label', 'name FROM milestone',
        'uid, repo_id FROM star', 'user_id, mode FROM watch', 'name, full_name FROM user', 'name, commit_id, is_deleted FROM branch'):
    print(db.execute('SELECT ' + query).fetchall())`

func TestGatedGitea(t *testing.T) {
	t.Parallel()
	site, dir := startGitea(t)
	const define = `
def repository(name): at('/repo/create'); fill_input('label=Repository Name', name); set_checked('label=Initialize Repository', True); click('text=Create Repository', timeout=60)
def issue(title): at('/ada/shop/issues/new'); fill_input('#issue_title', title); click('text=Create Issue'); wait_for_text('opened')
`
	gatedApp{
		site: site, afterwards: "/-/fetch-redirect",
		signIn: define + `at('/user/login'); fill_input('#user_name', 'ada'); fill_input('#password', PASSWORD); press_key('Enter'); repository('shop'); issue('Lamp flickers'); issue('Kettle leaks')`,
		content: func() string {
			content, err := exec.Command("python3", "-c", giteaContent, filepath.Join(dir, "gitea.db")).CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, content)
			}
			return string(content)
		},
		reading: []string{
			`at('/'); wait_for_text('ada/shop')`,
			`at('/explore/repos'); fill_input('[name=q]', 'shop'); press_key('Enter'); assert 'shop' in get_text()`,
			`at('/ada/shop'); click('role=link[name="README.md"] >> nth=0'); wait_for_text('Raw')`,
			`at('/ada/shop/commits/branch/main'); click('text=Initial commit'); assert 'README.md' in get_text()`,
			`at('/ada/shop/issues'); click('text=Kettle leaks'); assert 'opened' in get_text()`,
			`at('/ada/shop/issues'); fill_input('[name=q]', 'Lamp'); press_key('Enter'); look()`,
			`at('/ada/shop/issues'); click('text=0 Closed'); assert 'Lamp' not in get_text()`,
			`at('/ada/shop'); click('role=button[name="Code"]'); click('text=Download ZIP'); wait_for_download(timeout=60)`,
			`at('/ada/shop/branches'); assert 'Default Branch' in get_text()`,
			`at('/ada'); click('text=Public Activity'); assert 'opened issue' in get_text()`,
		},
		changing: []string{
			define + `repository('notes')`,
			define + `issue('Radio hums')`,
			`at('/ada/shop/issues/1'); fill_input('#comment-form textarea', 'It is the bulb'); click('#comment-button')`,
			`at('/ada/shop/issues/2'); click('text=Close Issue')`,
			`at('/ada/shop/issues/1'); click('#issue-title-edit-show'); fill_input('#issue-title-editor input', 'Lamp is dark'); click('#issue-title-editor >> text=Save')`,
			`at('/ada/shop'); click('role=button[name="Star"]')`,
			`at('/ada/shop/milestones/new'); fill_input('[name=title]', '1.0'); click('text=Create Milestone')`,
			`at('/ada/shop/settings'); fill_input('#description', 'All we sell'); click('text=Update Settings >> nth=0')`,
			`at('/user/settings'); fill_input('#full_name', 'Ada L'); click('text=Update Profile')`,
			`at('/ada/shop/issues/3'); click('role=button[name="Delete"]'); click('.modal.active .ok')`,
		},
	}.measure(t)
}
