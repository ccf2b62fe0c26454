package promises

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// userDocs are the pages whose examples are promised, and exampleFiles the folders that those examples read.
var (
	userDocs     = []string{"README.md", "docs/*.md", "skills/webhelm/*.md", "skills/webhelm/references/*.md"}
	exampleFiles = []string{"docs/examples", "examples/platforms"}
)

// block is a fenced block of code in one version of the docs.
type block struct {
	version, page, language, code string
	files                         fs.FS
}

// Blocks marked bash build the project, and those marked text are not code.
var fenced = regexp.MustCompile("(?ms)^```(sh|python|js|go|json|yaml)\n(.*?)^```")

// allBlocks returns the blocks of each release's docs and of today's, each only once.
func allBlocks(t *testing.T) (blocks []block) {
	seen := map[string]bool{}
	for _, version := range append(releases(t), "today") {
		files := os.DirFS(rig.Root())
		if version != "today" {
			files = filesOf(t, version)
		}
		before, read := len(seen), 0
		for _, pattern := range userDocs {
			pages, _ := fs.Glob(files, pattern)
			for _, page := range slices.DeleteFunc(pages, func(page string) bool { return page == "docs/architecture.md" }) {
				text, err := fs.ReadFile(files, page)
				check(t, err)
				for _, match := range fenced.FindAllStringSubmatch(string(text), -1) {
					read++
					key := match[0]
					if strings.Contains(key, "examples/") {
						key += contentOf(t, files)
					}
					if !seen[key] {
						blocks = append(blocks, block{version, page, match[1], match[2], files})
					}
					seen[key] = true
				}
			}
		}
		if read == 0 {
			t.Errorf("the docs of %s have no example", version)
		}
		t.Logf("%s has %d examples, of which %d are new", version, read, len(seen)-before)
	}
	return blocks
}

func filesOf(t *testing.T, commit string) fs.FS {
	archive, err := exec.Command("git", "-C", rig.Root(), "archive", "--format=zip", "-0", commit, "README.md", "docs", "skills", "examples").Output()
	if err != nil {
		t.Fatalf("cannot read commit %s; in a shallow clone, run `git fetch --unshallow`: %v", commit, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	check(t, err)
	return files
}

func contentOf(t *testing.T, files fs.FS) (all string) {
	for _, folder := range exampleFiles {
		check(t, fs.WalkDir(files, folder, func(path string, _ fs.DirEntry, err error) error {
			content, _ := fs.ReadFile(files, path) // a folder has none
			all += string(content)
			return err
		}))
	}
	return all
}

func TestTheExamplesOfEachReleaseRun(t *testing.T) {
	t.Parallel()
	blocks := allBlocks(t)
	exampleOf := func(b block) int {
		return slices.IndexFunc(examples, func(e example) bool { return strings.Contains(b.code, e.has) })
	}
	for _, b := range blocks {
		if exampleOf(b) < 0 {
			t.Errorf("%s has an example that the table `examples` does not know:\n%s", b.page, b.code)
		}
	}
	for at, e := range examples {
		if !slices.ContainsFunc(blocks, func(b block) bool { return exampleOf(b) == at }) {
			t.Errorf("no example has %q", e.has)
		}
	}
	// The examples of one home take turns, since they use the same names.
	for _, mode := range []rig.Mode{rig.Headless, rig.Personal} {
		t.Run(mode.Name, func(t *testing.T) {
			t.Parallel()
			desk := newDesk(t, mode)
			for _, b := range blocks {
				if at := exampleOf(b); at >= 0 && examples[at].desktop == mode.Display {
					t.Run(b.version+"/"+filepath.Base(b.page), func(t *testing.T) { desk.run(t, b, examples[at]) })
				}
			}
		})
	}
}

// desk is a home in which every site that the docs name is on loopback.
type desk struct {
	*rig.Home
	origin string
	local  func(code string) string
}

func newDesk(t *testing.T, mode rig.Mode) desk {
	h, origin, pythonDocs := rig.NewHome(t, mode), serveExampleSite(t), rig.PythonDocs(t)
	// A link of its own, since `install` writes beside the binary.
	bin := filepath.Join(h.Work, "bin")
	check(t, os.Mkdir(bin, 0o700))
	check(t, os.Link(h.Program, filepath.Join(bin, "webhelm")))
	// The programs of others only say what they were given.
	for _, name := range []string{"ssh", "npx", "xdg-open"} {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+name+` "$@" >> others`+"\n"), 0o700))
	}
	h.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	h.Setenv("SITE", origin)
	h.Setenv("PYTHON_DOCS", pythonDocs)
	h.Setenv("WEBHELM_CHATGPT_URL", rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Log in", http.StatusUnauthorized)
	})))
	h.Setenv("WEBHELM_WECHAT_URL", origin)
	h.Setenv("OPENAI_BASE_URL", origin+"/v1")
	h.Setenv("OPENAI_API_KEY", "sk-test")
	h.Resize(16)
	return desk{h, origin, func(code string) string {
		code = regexp.MustCompile(`https://docs\.python\.org/3[.\d]*`).ReplaceAllString(code, pythonDocs)
		code = regexp.MustCompile(`https://(\w+\.example|example\.com)`).ReplaceAllString(code, origin)
		return strings.NewReplacer("github.com", "127.0.0.1", "7070", fmt.Sprint(rig.FreePort(t)), "…", "sk-test").Replace(code)
	}}
}

var anAddress = regexp.MustCompile(`https?://[\w.]+`)

func (d desk) run(t *testing.T, b block, e example) {
	if e.skip != "" {
		t.Skip(e.skip)
	}
	h, code := d.For(t), d.local(b.code)
	for _, address := range anAddress.FindAllString(code, -1) {
		if address != "http://127.0.0.1" {
			t.Fatalf("%s is not on loopback:\n%s", address, code)
		}
	}
	parts := []string{code}
	if e.splitAt != "" {
		parts = strings.Split(strings.TrimSpace(code), e.splitAt)
	}
	work, err := os.MkdirTemp(h.Work, "")
	check(t, err)
	for _, folder := range exampleFiles {
		files, err := fs.Sub(b.files, folder)
		check(t, err)
		check(t, os.CopyFS(filepath.Join(work, folder), files))
	}
	defer h.Must("session", "stop", "--all")
	var printed string
	for _, part := range parts {
		script := strings.Join([]string{e.before, asShell(t, work, b.language, part, e.frame), e.after}, "\n")
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = work, h.Env()
		if strings.Contains(script, "$ID") && !strings.Contains(script, "ID=") {
			cmd.Env = append(cmd.Env, "ID="+h.Start(d.origin+e.page).ID)
		}
		if e.offer {
			offerTab(t, h, d.origin)
		}
		finished := make(chan rig.Result, 1)
		go func() { finished <- rig.Finish(cmd) }()
		if e.press != "" {
			popup := h.Personal.OpenPopup(t)
			popup.Shows(e.press)
			popup.Press("", e.press)
			popup.Close()
		}
		result := <-finished
		printed += result.Stdout + result.Stderr
		expected := e.mayFailWith != "" && strings.Contains(result.Stdout+result.Stderr, e.mayFailWith)
		if result.Exit != 0 && !expected {
			t.Errorf("exit %d from:\n%s\n%s%s", result.Exit, script, result.Stdout, result.Stderr)
		}
	}
	if !regexp.MustCompile("(?s)" + e.want).MatchString(printed) {
		t.Errorf("want %s from:\n%s\ngot:\n%s", e.want, code, printed)
	}
}

// asShell returns the commands that run some code. A frame is the text around it, with CODE for its place.
func asShell(t *testing.T, work, language, code, frame string) string {
	code = strings.Replace(cmp.Or(frame, "CODE"), "CODE", strings.TrimSpace(code), 1)
	write := func(name string) string {
		check(t, os.WriteFile(filepath.Join(work, name), []byte(code), 0o600))
		return filepath.Join(work, name)
	}
	switch language {
	case "python":
		return "webhelm session exec $ID < " + write("example.py")
	case "js":
		_ = os.Symlink(filepath.Join(rig.Root(), "node_modules"), filepath.Join(work, "node_modules")) // an earlier part may have
		return "node " + write("example.mjs")
	case "go":
		build := exec.Command("go", "build", "-ldflags=-s", "-o", filepath.Join(work, "example"), write("example.go"))
		build.Dir, build.Env = rig.Root(), append(os.Environ(), "CGO_ENABLED=0")
		if said, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
		return "./example"
	case "json", "yaml":
		write("example." + language)
		return ""
	}
	return code
}
