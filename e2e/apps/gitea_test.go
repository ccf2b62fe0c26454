//go:build gitea

package apps

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const giteaConfig = `RUN_USER = %[3]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// startGitea returns the address and the folder of a fresh Gitea that has the user ada.
func startGitea(t *testing.T) (origin, dir string) {
	program, err := exec.LookPath("gitea")
	if err != nil {
		t.Fatalf("%v; run `make test-gitea`", err)
	}
	dir, err = os.MkdirTemp("", "gitea")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	port := rig.FreePort(t)

	account, _ := user.Current()
	attributes, config := &syscall.SysProcAttr{}, filepath.Join(dir, "app.ini")
	if os.Geteuid() == 0 { // Gitea refuses root, and nobody may be unable to reach the program where it is
		account, _ = user.Lookup("nobody")
		uid, _ := strconv.Atoi(account.Uid)
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		if said, err := exec.Command("cp", "-L", program, dir).CombinedOutput(); err != nil || os.Chown(dir, uid, uid) != nil {
			t.Fatalf("%v %s", err, said)
		}
		program = filepath.Join(dir, "gitea")
	}
	if err := os.WriteFile(config, fmt.Appendf(nil, giteaConfig, dir, port, account.Username), 0o666); err != nil || os.Chmod(config, 0o666) != nil {
		t.Fatal(err)
	}
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append(args, "--config", config, "--work-path", dir)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Env = dir, attributes, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "USER=" + account.Username}
		return cmd
	}
	for _, args := range [][]string{{"migrate"}, {"admin", "user", "create", "--username=ada", "--password=made-up-phrase", "--email=ada@example.test", "--must-change-password=false"}} {
		if said, err := gitea(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, said)
		}
	}
	server := gitea("web")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	origin = "http://127.0.0.1:" + strconv.Itoa(port)
	rig.Eventually(t, "Gitea answers", func() bool {
		response, err := http.Get(origin + "/api/healthz")
		return err == nil && response.Body.Close() == nil
	})
	return origin, dir
}

const giteaWork = `
import zipfile
def like(text):
    return '[data-ref="%s"]' % re.search(r'\[ref=(e\d+)\]', snapshot(find=text))[1]

click(ref('Sign In'), timeout=30)
fill_input(like('textbox "Username'), 'ada'); fill_input(like('textbox "Password'), 'made-up-phrase'); press_key('Enter', timeout=30)

click(like('Create…')); click(ref('New Repository'), timeout=30)
fill_input(like('textbox "Repository Name'), NAME)
select_option(like('combobox "License'), 'MIT', timeout=30)
set_checked(like('checkbox "Initialize Repository'), True)
click(ref('Create Repository'), timeout=60)

click(ref('Code', text=snapshot(find='button "Code"'))); click(ref('Download ZIP'))
print(sorted(name.split('/')[1] for name in zipfile.ZipFile(wait_for_download(timeout=60)['path']).namelist()))

click(ref('Issues', -1), timeout=30); click(ref('New Issue'), timeout=30)
fill_input(ref('Title'), 'Kettle <b>leaks</b>'); fill_input(like('textbox "Leave a comment'), 'See the log.')
open('leak.txt', 'w').write('drip')
upload_file(like('Drop files or click'), 'leak.txt'); wait_for_text('Copy link', timeout=30)
click(ref('Create Issue')); wait_for_url('*/issues/1', timeout=60)
attachment = like('link "leak.txt')
'Kettle <b>leaks</b>' in get_text(), 'See the log.' in get_text(), js(f"fetch(document.querySelector({attachment!r}).href).then(r => r.text())")`

func TestGitea(t *testing.T) {
	t.Parallel()
	origin, _ := startGitea(t)
	for _, mode := range rig.HeadlessAnd() {
		rig.Beside(t, mode.Name, func(t *testing.T) {
			s := rig.NewHome(t, mode).Start(origin)
			s.Expect(rig.Prelude+"NAME = '"+mode.Name+"'"+giteaWork, "['', 'LICENSE', 'README.md']\n[true,true,\"drip\"]")
			if mode.Is(rig.Headless) {
				s.CompareNames(t)
			}
		})
	}
}
