package early

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func importsOf(t *testing.T, path string) []string {
	cmd := exec.Command("go", "list", "-deps", path)
	cmd.Env = append(cmd.Environ(), "GOOS=linux")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// The package comment says why these conditions make the fast start work.
func TestInitRunsBeforePackageOS(t *testing.T) {
	ofSyscall := importsOf(t, "syscall")
	for _, path := range importsOf(t, ".") {
		switch {
		case slices.Contains(ofSyscall, path):
		case !strings.Contains(path, "."):
			t.Errorf("%s is imported, and of the standard library only syscall may be", path)
		case path >= "os":
			t.Errorf("%s sorts after os, so Go would initialise the libraries first", path)
		}
	}
}
