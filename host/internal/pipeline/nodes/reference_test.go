package nodes

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/nodes.md afresh")

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../../docs/nodes.md"
	if *update {
		if err := os.WriteFile(path, []byte(Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); strings.ReplaceAll(string(written), "\r\n", "\n") != Reference() {
		t.Error("docs/nodes.md is stale; run this test with -update")
	}
}
