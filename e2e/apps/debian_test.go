//go:build apps

package apps

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Debian's WordPress, phpMyAdmin and Redmine, each from a copy of its package's tree, on loopback.

const appPassword = "made-up-phrase"

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := rig.Finish(cmd)
	if result.Exit != 0 {
		t.Fatalf("%s: %+v", cmd, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// serveWith runs a server, and its workers, until the test ends.
func serveWith(t *testing.T, cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run `make test-apps`", err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
}

func awaitPage(t *testing.T, address string) {
	rig.Within(t, 3*rig.Patience, address+" answers", func() bool {
		response, err := http.Get(address)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func copyTree(t *testing.T, from string) string {
	to := filepath.Join(t.TempDir(), "app")
	rig.Finish(exec.Command("cp", "-rL", from, to)) // the packages have links to what they only recommend
	return to
}

func write(t *testing.T, path, format string, args ...any) {
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
}

type mariaDB struct{ socket string }

func startMariaDB(t *testing.T) mariaDB {
	dir := t.TempDir()
	account, _ := user.Current()
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--user=" + account.Username}
	db := mariaDB{filepath.Join(dir, "socket")}
	run(t, exec.Command("mariadb-install-db", append(options, "--skip-test-db")...))
	serveWith(t, exec.Command("/usr/sbin/mariadbd", append(options, "--skip-networking", "--socket="+db.socket)...))
	rig.Eventually(t, "MariaDB answers", func() bool { return db.command("SELECT 1").Run() == nil })
	db.query(t, "CREATE USER ada@localhost IDENTIFIED BY '"+appPassword+"'; GRANT ALL ON *.* TO ada@localhost")
	return db
}

func (db mariaDB) command(sql string) *exec.Cmd {
	return exec.Command("mariadb", "--no-defaults", "--socket="+db.socket, "--batch", "--raw", "--skip-column-names", "--execute="+sql)
}

func (db mariaDB) query(t *testing.T, sql string) string { return run(t, db.command(sql)) }

func servePHP(t *testing.T, tree, address string) {
	server := exec.Command("php", "-d", "opcache.enable_cli=1", "-d", "session.save_path="+t.TempDir(), "-S", address, "-t", tree)
	server.Env = append(os.Environ(), "PHP_CLI_SERVER_WORKERS=4")
	serveWith(t, server)
}

const wordPressConfig = `<?php
define('DB_NAME', 'blog'); define('DB_USER', 'ada'); define('DB_PASSWORD', '%s'); define('DB_HOST', 'localhost:%s');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('AUTOMATIC_UPDATER_DISABLED', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
`

func startWordPress(t *testing.T, db mariaDB) string {
	tree, address := copyTree(t, "/usr/share/wordpress"), freeAddress(t)
	write(t, filepath.Join(tree, "wp-config.php"), wordPressConfig, appPassword, db.socket)
	db.query(t, "CREATE DATABASE blog")
	servePHP(t, tree, address)
	origin := "http://" + address
	awaitPage(t, origin+"/wp-admin/install.php")
	response, err := http.PostForm(origin+"/wp-admin/install.php?step=2", url.Values{
		"weblog_title": {"Blog"}, "user_name": {"ada"}, "admin_password": {appPassword}, "admin_password2": {appPassword}, "admin_email": {"ada@example.test"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	rig.Eventually(t, "WordPress is installed", func() bool { return db.command("SELECT 1 FROM blog.wp_comments").Run() == nil })
	db.query(t, "UPDATE blog.wp_options SET option_value = '' WHERE option_name IN ('ping_sites', 'show_avatars', 'default_pingback_flag')")
	return origin
}

const phpMyAdminConfig = `<?php
$cfg['Servers'][1] = ['auth_type' => 'config', 'host' => 'localhost', 'socket' => '%s', 'user' => 'ada', 'password' => '%s'];
$cfg['VersionCheck'] = false; $cfg['SendErrorReports'] = 'never'; $cfg['TempDir'] = '%s';
`

func startPHPMyAdmin(t *testing.T, db mariaDB) string {
	tree, address := copyTree(t, "/usr/share/phpmyadmin"), freeAddress(t)
	config := filepath.Join(tree, "own.inc.php")
	write(t, config, phpMyAdminConfig, db.socket, appPassword, t.TempDir())
	run(t, exec.Command("sed", "-i", "s#'configFile' => .*#'configFile' => '"+config+"',#", filepath.Join(tree, "libraries", "vendor_config.php")))
	servePHP(t, tree, address)
	awaitPage(t, "http://"+address+"/index.php")
	return "http://" + address
}

// startRedmine returns its address and its SQLite file. It has the project shop, and admin has the password.
func startRedmine(t *testing.T) (origin, database string) {
	tree, address := copyTree(t, "/usr/share/redmine"), freeAddress(t)
	database = filepath.Join(tree, "own.sqlite")
	run(t, exec.Command("cp", "/var/lib/dbconfig-common/sqlite3/redmine/instances/default/redmine_default", database))
	write(t, filepath.Join(tree, "Gemfile.local"), "gem 'webrick'\n")
	write(t, filepath.Join(tree, "config", "initializers", "zz_own.rb"), `Rails.application.config.after_initialize do
		User.find_by_login('admin').update!(password: '%s', must_change_passwd: false)
		Project.create!(name: 'Shop', identifier: 'shop')
	end`, appPassword)
	host, port, _ := strings.Cut(address, ":")
	server := exec.Command("rackup", "-s", "webrick", "-o", host, "-p", port, "-E", "production")
	server.Dir = tree
	server.Env = append(os.Environ(), "RAILS_ENV=production", "RAILS_SERVE_STATIC_FILES=1", "REDMINE_INSTANCE=default", "DATABASE_URL=sqlite3:"+database+"?timeout=30000")
	serveWith(t, server)
	awaitPage(t, "http://"+address+"/login")
	return "http://" + address, database
}

func freeAddress(t *testing.T) string { return fmt.Sprint("127.0.0.1:", rig.FreePort(t)) }
