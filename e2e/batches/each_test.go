package batches

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func statuses(t *testing.T, ran rig.Result) (all string) {
	for line := range strings.Lines(ran.Stdout) {
		var row struct {
			Row    int
			Status string
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		all += fmt.Sprintf("%d %s, ", row.Row, row.Status)
	}
	return fmt.Sprint(all, "exit ", ran.Exit)
}

func TestRowsAreSentOnceThroughAKilledDaemon(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	s, folder := newShop(t, h), t.TempDir()
	file := write(t, filepath.Join(folder, "items.csv"), "\ufeffsep=;\r\nITEM;\r\nA;\r\n;\r\nbad;\r\nheld;\r\nY;\r\nZ;\r\n")
	each := func(flags ...string) []string {
		return append([]string{"routine", "run", "add", "--each", file}, flags...)
	}

	dry := h.Run("routine", "run", "add", "--each", write(t, file+".dry", "item\nTrial\n"), "--writes", "deny")
	wantAll(t, statuses(t, dry)+dry.Stdout+dry.Stderr, "2 failed, exit 1", `"stopped_at"`, "Trial", "dry run")

	killed := make(chan rig.Result)
	go func() { killed <- h.Run(each()...) }()
	rig.Eventually(t, "the third row's write", func() bool { return s.got() == "A,bad,held" })
	wantAll(t, h.Run(each("--resume")...).Stderr, "already running")
	h.KillDaemon()
	first := <-killed
	wantAll(t, statuses(t, first)+first.Stderr, "2 done, 4 failed, exit 1", "[1/5] row 2 done", "sold out", "--resume")

	wantAll(t, h.Run(each()...).Stderr, "unfinished", "--resume")
	receipts := filepath.Join(folder, "receipts")
	resumed := h.Run(each("--resume", "--parallel", "2", "--downloads", receipts)...)
	wantAll(t, statuses(t, resumed)+resumed.Stdout+resumed.Stderr, "2 done, 4 failed, 5 unknown, 6 done, 7 done, exit 1", "receipt (1).txt", "rows_failed")
	if got := s.got(); got != "A,Y,Z,bad,held" {
		t.Errorf("the shop got %s", got)
	}
	if receipt, err := os.ReadFile(filepath.Join(receipts, "receipt (1).txt")); string(receipt) != "paid" {
		t.Errorf("the second receipt holds %q, %v", receipt, err)
	}

	go func() {
		killed <- h.Run("routine", "run", "add", "--each", write(t, file+".2", "item\nheld too\nNever\n"))
	}()
	rig.Eventually(t, "another write", func() bool { return strings.HasSuffix(s.got(), "held too") })
	h.Must("session", "stop", "--all")
	stopped := <-killed
	wantAll(t, statuses(t, stopped)+stopped.Stderr, "2 unknown, 3 failed, exit 1", "1 were not run")
	wantAll(t, h.Must("session", "list"), `"sessions": []`)
}
