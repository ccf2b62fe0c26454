package mcp_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// machine is a network namespace, named by the process that holds it.
type machine struct {
	t   *testing.T
	pid string
}

// newMachine takes the command that makes the namespace.
func newMachine(t *testing.T, unshare *exec.Cmd) machine {
	t.Helper()
	unshare.Args = append(unshare.Args, "sh", "-c", "/usr/sbin/ip link set lo up && echo && exec sleep infinity")
	if _, err := background(t, unshare).ReadString('\n'); err != nil {
		t.Fatalf("cannot make a network namespace: %v", err)
	}
	return machine{t, strconv.Itoa(unshare.Process.Pid)}
}

func (m machine) command(args ...string) *exec.Cmd {
	return exec.Command("nsenter", append([]string{"--target", m.pid, "--user", "--net", "--preserve-credentials"}, args...)...)
}

func (m machine) run(script string, args ...string) string {
	m.t.Helper()
	out, err := m.command(append([]string{"sh", "-ec", script, "sh"}, args...)...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (m machine) awaitPort(port string) {
	m.t.Helper()
	rig.Eventually(m.t, "port "+port+" is open", func() bool { return m.run(`ss -Hltn "sport = $1"`, port) != "" })
}

// The MCP server and ssh are in one namespace, and sshd and the MCP client in another. Only a cable joins them.
// The daemon is outside both, and is reached through its socket as always.
func TestAnAgentOverSSH(t *testing.T) {
	t.Parallel()
	h, site, dir := rig.Shared(t, rig.Headless), rig.Serve(t, http.HandlerFunc(serveFiles)), t.TempDir()
	product := h.Client()
	desk := newMachine(t, exec.Command("unshare", "--map-root-user", "--net"))
	far := newMachine(t, desk.command("unshare", "--net"))
	desk.run(`PATH=$PATH:/usr/sbin; ip link add cable type veth peer name cable netns "$1"; ip address add 192.0.2.1/24 dev cable; ip link set cable up`, far.pid)
	far.run(`PATH=$PATH:/usr/sbin; ip address add 192.0.2.2/24 dev cable; ip link set cable up
		cd "$1"; ssh-keygen -qt ed25519 -N '' -f host; ssh-keygen -qt ed25519 -N '' -f user; echo "* $(cat host.pub)" > known`, dir)

	// As a user other than root, sshd needs no account or folder of the system's, and admits only that user.
	background(t, far.command("unshare", "--map-user=nobody", "/usr/sbin/sshd", "-De", "-f", os.DevNull, "-h", filepath.Join(dir, "host"),
		"-oListenAddress=192.0.2.2:2222", "-oAuthorizedKeysFile="+filepath.Join(dir, "user.pub"), "-oAuthenticationMethods=publickey",
		"-oStrictModes=no", "-oPidFile=none", "-oLogLevel=ERROR"))
	far.awaitPort("2222")
	outside := h.Command("mcp", "--http", "0", "--tools", "core")
	server := desk.command(outside.Args...)
	server.Env, server.Dir = outside.Env, outside.Dir
	address, _ := url.Parse(serveHTTP(t, server))
	if got := far.run(`curl --noproxy '*' -s "$1" || echo $?; curl --noproxy '*' -s "$2" || echo $?`, address.String(), "http://192.0.2.1:"+address.Port()); got != "7\n7\n" {
		t.Fatalf("without the tunnel, curl should fail to connect; got %q", got)
	}
	tunnel := desk.command("ssh", "-N", "-R", "8931:"+address.Host, "-F", os.DevNull, "-p", "2222", "-i", filepath.Join(dir, "user"),
		"-oUserKnownHostsFile="+filepath.Join(dir, "known"), "-oIdentityAgent=none", "-oBatchMode=yes", "-oExitOnForwardFailure=yes", "nobody@192.0.2.2")
	background(t, tunnel)
	far.awaitPort("8931")

	c := startClient(t, far.command("node", "testdata/client.mjs", ".", "http://localhost:8931"+address.Path), "")
	t.Cleanup(func() { _ = c.node.Process.Kill() })
	if size := c.listBytes(); size >= 8500 {
		t.Errorf("the core list has %d bytes", size)
	}
	c.call("goto_url", object{"url": site})
	c.uploads(object{"path": "note.txt", "text": "from afar"}, "note.txt", []byte("from afar"))
	video := filepath.Join(dir, "video.bin")
	if err := os.WriteFile(video, bytesOf(8<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	far.run(`curl --noproxy '*' -fsS -T "$1" "$2"`, video, c.folder())
	c.uploads(object{"path": "video.bin"}, "video.bin", bytesOf(8<<20))
	link := fileAddress.FindString(c.downloads("Large").text())
	if got := far.run(`curl --noproxy '*' -fsS "$1"`, link); !strings.HasPrefix(link, "http://localhost:8931/") || !bytes.Equal([]byte(got), bytesOf(1<<20)) {
		t.Errorf("%s gave %d bytes that are not the download", link, len(got))
	}

	// A tunnel that hangs closes no connection, so only the pings can tell.
	name := fmt.Sprint("afar-", far.pid)
	if c.call("look", object{"session_id": name}); !isRunning(t, product, name) {
		t.Fatal("the session was never there")
	}
	_ = tunnel.Process.Signal(syscall.SIGSTOP)
	rig.Within(t, 2*rig.Patience, "the session ends with its tunnel", func() bool { return !isRunning(t, product, name) })
}
