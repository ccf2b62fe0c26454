// Command release builds what users download. Run it at the top of the repository.
//
//	go run ./internal/release [-out DIR] [-only extension|OS/ARCH]
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webhelm/webhelm"
	"github.com/webhelm/webhelm/installer"
)

const extensionTarget = "extension"

func targets() []string {
	return []string{
		extensionTarget, "linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64",
	}
}

func main() {
	out := flag.String("out", "dist", "the folder to write to")
	only := flag.String("only", "", "build one of: "+strings.Join(targets(), ", "))
	flag.Parse()
	if err := release(*out, *only); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out, only string) error {
	wanted := targets()
	if only != "" {
		if !slices.Contains(wanted, only) {
			return fmt.Errorf("%q is not one of %s", only, strings.Join(wanted, ", "))
		}
		wanted = []string{only}
	}
	version, err := readVersion()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, target := range wanted {
		files, err := build(target, version)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, file := range files {
			if err := os.WriteFile(filepath.Join(out, file.name), file.content, 0o644); err != nil {
				return err
			}
			fmt.Println(filepath.Join(out, file.name))
		}
	}
	return writeChecksums(out, version)
}

// readVersion returns the extension's version, which a test holds equal to the program's.
func readVersion() (string, error) {
	var manifest struct{ Version string }
	content, err := fs.ReadFile(webhelm.Files(), "manifest.json")
	if err == nil {
		err = json.Unmarshal(content, &manifest)
	}
	return manifest.Version, err
}

// build returns the files of a target: for a system, its archive and the npm packages that it needs.
func build(target, version string) ([]member, error) {
	var archive bytes.Buffer
	if target == extensionTarget {
		err := writeExtension(&archive)
		return []member{{"webhelm-extension-" + version + ".zip", 0o644, archive.Bytes()}}, err
	}
	system, arch, _ := strings.Cut(target, "/")
	program, suffix, write := "webhelm", ".tar.gz", writeTarGz
	if system == "windows" {
		program, suffix, write = "webhelm.exe", ".zip", writeZip
	}
	binary, err := compile(system, arch)
	if err != nil {
		return nil, err
	}
	members, err := documents()
	if err == nil {
		err = write(&archive, append(members, member{program, 0o755, binary}))
	}
	forSystem, systemErr := npmBinaryPackage(target, version, member{program, 0o755, binary})
	forAll, allErr := npmMainPackage(version)
	name := fmt.Sprintf("webhelm-%s-%s-%s%s", version, system, arch, suffix)
	return []member{{name, 0o644, archive.Bytes()}, forSystem, forAll}, errors.Join(err, systemErr, allErr)
}

func writeExtension(w io.Writer) error {
	files, err := installer.StoreFiles(webhelm.Files())
	if err != nil {
		return err
	}
	var members []member
	for _, name := range slices.Sorted(maps.Keys(files)) {
		members = append(members, member{name, 0o644, files[name]})
	}
	return writeZip(w, members)
}

func compile(system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "webhelm-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "webhelm")
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/webhelm")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// documents returns the README, the licence and the pages that they link to.
func documents() (members []member, err error) {
	checkout := os.DirFS(".")
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*.md", "docs/images/*"} {
		names, err := fs.Glob(checkout, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := fs.ReadFile(checkout, name)
			if err != nil {
				return nil, err
			}
			members = append(members, member{name, 0o644, content})
		}
	}
	return members, nil
}

// writeChecksums lists every archive of this version in out, as sha256sum does.
func writeChecksums(out, version string) error {
	entries, err := os.ReadDir(out)
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, entry := range entries {
		name := entry.Name()
		ofVersion := strings.HasPrefix(name, "webhelm-"+version+"-") || strings.HasSuffix(name, "-"+version+".zip") || strings.HasSuffix(name, "-"+version+".tgz")
		if !ofVersion || entry.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}
