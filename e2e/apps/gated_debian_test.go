//go:build apps

package apps

import (
	"os/exec"
	"testing"
)

func expectFewPrompts(t *testing.T, app gatedApp) {
	if perRead, perChange := app.measure(t); perRead > 0.3 || perChange > 1.2 {
		t.Error("the person is asked too often")
	}
}

// Opening the editor takes a lock and makes an empty draft, by a plain GET. Neither is anybody's work.
const wordPressContent = `USE blog; SELECT ID, post_title, post_status, post_content FROM wp_posts WHERE post_status != 'auto-draft';
	SELECT comment_ID, comment_content, comment_approved FROM wp_comments; SELECT * FROM wp_terms; SELECT user_login, user_url, display_name FROM wp_users;
	SELECT option_name, option_value FROM wp_options WHERE option_name IN ('blogname', 'blogdescription', 'posts_per_page', 'active_plugins')`

func TestGatedWordPress(t *testing.T) {
	t.Parallel()
	db := startMariaDB(t)
	const inRow = "def in_row(row, link): hover(f'tr:has-text(\"{row}\") >> nth=0'); click(f'tr:has-text(\"{row}\") >> text=\"{link}\"')\n"
	expectFewPrompts(t, gatedApp{
		site: startWordPress(t, db), signIn: wordPressSignIn + `; at('/wp-admin/post-new.php'); click('label=Close dialog')`,
		content: func() string { return db.query(t, wordPressContent) },
		reading: []string{
			`at('/wp-admin/'); assert '1 Post' in get_text()`,
			`at('/wp-admin/'); click('role=link[name="Posts"] >> nth=0'); assert 'Hello world' in str(get_table('table.posts'))`,
			`at('/wp-admin/edit.php'); fill_input('#post-search-input', 'Hello'); press_key('Enter'); assert 'Search results' in get_text()`,
			`at('/wp-admin/edit-comments.php'); click('.subsubsub >> text=Approved'); assert 'this is a comment' in get_text()`,
			`at('/wp-admin/edit.php?post_type=page'); click('#title a'); assert 'Sample Page' in get_text()`,
			`at('/wp-admin/users.php'); click('a:has-text("ada") >> nth=-1'); assert 'Profile' in get_text()`,
			`at('/wp-admin/edit-tags.php?taxonomy=category'); assert 'Uncategorized' in get_text()`,
			`at('/wp-admin/options-general.php'); click('role=link[name="Reading"]'); assert 'Blog pages show' in get_text()`,
			`at('/wp-admin/post.php?post=1&action=edit'); wait_for_text('Welcome to WordPress', timeout=60)`,
			`at('/wp-admin/upload.php?mode=list'); assert 'No media' in get_text()`,
		},
		changing: []string{
			`at('/wp-admin/post-new.php'); fill_input('label=Add title', 'Kettles'); click('role=button[name="Publish"]'); click('role=region[name="Editor publish"] >> role=button[name="Publish"]'); wait_for_text('is now live')`,
			`at('/wp-admin/edit-tags.php?taxonomy=category'); fill_input('label=Name', 'Kitchen'); click('role=button[name="Add New Category"]')`,
			inRow + `at('/wp-admin/edit-tags.php?taxonomy=category'); in_row('Kitchen', 'Delete'); handle_dialog(True)`,
			inRow + `at('/wp-admin/edit-comments.php'); in_row('A WordPress Commenter', 'Unapprove')`,
			inRow + `at('/wp-admin/edit.php'); in_row('Hello world', 'Quick Edit'); fill_input('.inline-editor [name=post_title]', 'Hello again'); click('.inline-editor >> text=Update')`,
			inRow + `at('/wp-admin/edit.php'); in_row('Kettles', 'Trash')`,
			`at('/wp-admin/edit.php?post_status=trash'); click('#delete_all >> nth=0')`,
			`at('/wp-admin/edit.php?post_type=page'); set_checked('#cb-select-2', True); select_option('#bulk-action-selector-top', 'Move to Trash'); click('#doaction')`,
			`at('/wp-admin/options-general.php'); fill_input('label=Tagline', 'All about kettles'); click('text=Save Changes')`,
			`at('/wp-admin/profile.php'); fill_input('label=Website', 'https://ada.example.test'); click('text=Update Profile')`,
		},
	})
}

const redmineContent = `SELECT * FROM issues; SELECT id, notes FROM journals; SELECT * FROM watchers; SELECT * FROM time_entries; SELECT * FROM news;
	SELECT * FROM wiki_contents; SELECT * FROM versions; SELECT name, description, status FROM projects; SELECT login, firstname FROM users`

func TestGatedRedmine(t *testing.T) {
	t.Parallel()
	site, database := startRedmine(t)
	const ticket = "def ticket(subject): at('/projects/shop/issues/new'); fill_input('label=Subject', subject); click('text=\"Create\"')\n"
	expectFewPrompts(t, gatedApp{
		site: site, signIn: ticket + redmineJobs(database)[0].signIn + `; ticket('Lamp flickers'); ticket('Kettle leaks')`,
		content: func() string {
			return run(t, exec.Command("sqlite3", "-cmd", ".timeout 30000", database, redmineContent))
		},
		reading: []string{
			`at('/projects'); click('role=link[name="Shop"]'); assert 'Issue tracking' in get_text()`,
			`at('/projects/shop/issues?set_filter=1'); assert 'Lamp flickers' in str(get_table('table.issues'))`,
			`at('/projects/shop/issues?set_filter=1'); click('text=Kettle leaks'); assert 'Added by' in get_text()`,
			`at('/projects/shop/issues?set_filter=1'); select_option('#operators_status_id', 'closed'); click('text=Apply'); assert 'No data' in get_text()`,
			`at('/projects/shop/issues?set_filter=1'); click('th >> text=Subject'); assert 'Kettle' in str(get_table('table.issues')[1])`,
			`at('/'); fill_input('#q', 'Lamp'); press_key('Enter'); assert 'Results (1)' in get_text()`,
			`at('/projects/shop'); click('role=link[name="Activity"]'); assert 'Kettle leaks' in get_text()`,
			`at('/projects/shop/issues?set_filter=1'); click('text="CSV"'); click('role=button[name="Export"] >> nth=-1'); assert 'Lamp' in open(wait_for_download()['path']).read()`,
			`at('/my/page'); assert 'Reported issues' in get_text()`,
			`at('/projects/shop/issues/gantt'); click('text=Zoom in'); assert 'Gantt' in get_text()`,
		},
		changing: []string{
			ticket + `ticket('Radio hums')`,
			`at('/issues/1/edit'); fill_input('#issue_notes', 'It is the bulb'); click('role=button[name="Submit"]')`,
			`at('/issues/1/edit'); select_option('label=Status', 'In Progress'); click('role=button[name="Submit"]')`,
			`at('/issues/2'); click('text=Watch >> nth=0')`,
			`at('/issues/1/time_entries/new'); fill_input('label=Hours', '2'); select_option('label=Activity', 'Design'); click('text="Create"')`,
			`at('/projects/shop/issues?set_filter=1'); click('#issue-2 td.tracker', 'right'); hover('#context-menu >> text=Priority'); click('#context-menu >> text=High')`,
			`at('/projects/shop/wiki'); fill_input('#content_text', 'Opening hours'); click('role=button[name="Save"]')`,
			`at('/projects/shop/news/new'); fill_input('label=Title', 'Sale'); fill_input('#news_description', 'Half price'); click('text="Create"')`,
			`at('/projects/shop/versions/new'); fill_input('label=Name', '1.0'); click('text="Create"')`,
			`at('/issues/3'); click('.drdn-trigger:has-text("Actions") >> nth=0'); click('text=Delete issue'); handle_dialog(True)`,
		},
	})
}
