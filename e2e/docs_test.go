package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestTheDemo(t *testing.T) {
	t.Parallel()
	h := rig.NewHome(t, rig.Headless)
	demo := filepath.Join(h.Work, "demo")
	if said, err := exec.Command("go", "build", "-o", demo, "../examples/demo").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	cmd := exec.Command(demo, h.Program)
	cmd.Env = h.Env()
	if result := rig.Finish(cmd); result.Exit != 0 || !strings.Contains(result.Stdout, "1 login and 3 expenses") || !strings.Contains(result.Stdout, "Ada: Atlas, 17.25 (Books)") {
		t.Errorf("%+v", result)
	}
}

func TestDocLinksResolve(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(rig.Root(), "docs", "*.md"))
	links := regexp.MustCompile(`\]\(([^):#]+)(?:#([\w-]+))?\)`)
	for _, path := range append(paths, filepath.Join(rig.Root(), "README.md"), filepath.Join(rig.Root(), "skills", "webhelm", "SKILL.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range links.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(path), link[1])
			linked, _ := os.ReadFile(target)
			headings := strings.NewReplacer(" ", "-", "`", "").Replace(strings.ToLower(string(linked)))
			if _, err := os.Stat(target); err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), link[0])
			}
		}
	}
}
