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

// shop is the site that the skill's examples speak of.
var shop = pages{
	"/": `<form action=/results><input name=q aria-label=Search><button>Search</button></form><a href=/invoice.txt?attachment>Invoice</a>
		<button id=empty-basket onclick="confirm('Empty it?')">Empty</button><iframe src=OTHER/pay></iframe>
		<button onclick="f.click()">Attach receipt</button><input id=f type=file hidden onchange="this.after(files[0].name)">`,
	"/results":     `<h1>One result</h1><a href=/>Steel kettle</a>`,
	"/pay":         `<title>Pay</title><input aria-label="Card number">`,
	"/invoice.txt": "paid",
}

// Blocks marked sh or python are run, with the sites on loopback. Those marked bash build or install.
func TestTheExamplesRun(t *testing.T) {
	t.Parallel()
	h := rig.Shared(t, rig.Headless)
	origin := serve(t, shop)
	local := strings.NewReplacer("https://shop.example", origin, "https://docs.python.org/3.11", rig.PythonDocs(t))
	blocks := regexp.MustCompile("(?s)```(sh|python)\n(.*?)```")
	for path, want := range map[string]string{
		"README.md":                              `link "zipapp`,
		"skills/webhelm/SKILL.md":                `link "Steel kettle"`,
		"skills/webhelm/references/frames.md":    "Pay",
		"skills/webhelm/references/dialogs.md":   "Empty it?",
		"skills/webhelm/references/uploads.md":   "true",
		"skills/webhelm/references/downloads.md": "invoice.txt paid",
		"skills/webhelm/references/hand-over.md": "Nobody can see",
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, _ := os.ReadFile(filepath.Join(rig.Root(), path))
			var printed string
			for _, block := range blocks.FindAllStringSubmatch(local.Replace(string(text)), -1) {
				cmd := exec.Command("sh", "-ec", block[2])
				cmd.Dir, cmd.Env = h.Work, append(h.Env(), "PATH="+filepath.Dir(h.Program)+":"+os.Getenv("PATH"))
				if block[1] == "python" {
					cmd = h.For(t).Start(origin).Command(block[2])
				}
				result := rig.Finish(cmd)
				if printed += result.Stdout; result.Exit != 0 {
					t.Errorf("%s\n%s%s", block[2], result.Stdout, result.Stderr)
				}
			}
			if !strings.Contains(printed, want) {
				t.Errorf("want %q in:\n%s", want, printed)
			}
		})
	}
}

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
