package extension

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/installer"
)

const origin = "chrome-extension://" + installer.ExtensionID + "/"

func frame(payload string) string {
	return string(binary.NativeEndian.AppendUint32(nil, uint32(len(payload)))) + payload
}

func TestTheHostEndsCleanly(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	daemon := h.Status().Daemon.PID
	for name, tc := range map[string]struct {
		input, stdout, stderr string
		keepOpen              bool
	}{
		"port closed":     {},
		"truncated frame": {input: frame(`{"type":"hello"}`)[:9], stderr: "cut short"},
		"oversized frame": {input: "\xff\xff\xff\x7f", stderr: "over the size limit", keepOpen: true},
		"not JSON":        {input: frame(`{`), keepOpen: true},
		"newer extension": {input: frame(`{"type":"hello","protocol":999,"version":"9.0"}`), stdout: "update webhelm", keepOpen: true},
	} {
		t.Run(name, func(t *testing.T) {
			var stderr bytes.Buffer
			host := h.Command(origin)
			host.Stderr = &stderr
			in, _ := host.StdinPipe()
			out, _ := host.StdoutPipe()
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			ready := []byte(frame(`{"type":"ready"}`))
			_, _ = io.ReadFull(out, ready)
			equal(t, string(ready[4:]), `{"type":"ready"}`)
			_, _ = io.WriteString(in, tc.input)
			if !tc.keepOpen {
				in.Close()
			}
			stdout, _ := io.ReadAll(out)
			failed := host.Wait() != nil
			if failed != (tc.stderr != "") || !strings.Contains(stderr.String(), tc.stderr) || !strings.Contains(string(stdout), tc.stdout) {
				t.Errorf("failed: %v, stdout %q, stderr %q", failed, stdout, &stderr)
			}
		})
	}
	if h.Status().Daemon.PID != daemon {
		t.Error("the daemon did not survive")
	}
}

func TestTheHostServesOnlyAdmittedExtensions(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	id := strings.Repeat("b", 32)
	refused := h.Run("chrome-extension://" + id + "/")
	failsWith(t, refused, "not_allowed", "--extension-id")
	equal(t, refused.Stdout, "")

	h.Must("status")
	h.Must("install", "--user-data-dir", t.TempDir(), "--extension-id", id)
	if admitted := h.Run("chrome-extension://" + id + "/"); admitted.Exit != 0 {
		t.Errorf("got %+v", admitted)
	}
}
