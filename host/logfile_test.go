package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLogIsCapped(t *testing.T) {
	log := &cappedLog{path: filepath.Join(t.TempDir(), "log"), limit: 100}
	if err := log.open(); err != nil {
		t.Fatal(err)
	}
	for line := range 100 {
		fmt.Fprintf(log, "line %d\n", line)
	}
	latest, _ := os.ReadFile(log.path)
	earlier, _ := os.ReadFile(log.path + ".1")
	if len(latest) > 100 || len(earlier) > 100 || !strings.Contains(string(earlier)+string(latest), "line 90\nline 91\n") {
		t.Errorf("kept %q and %q", earlier, latest)
	}
}
