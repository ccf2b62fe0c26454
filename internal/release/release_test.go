package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host"
)

func TestTheStoreZipHoldsTheExtensionAndNothingElse(t *testing.T) {
	out := t.TempDir()
	if err := release(out, extensionTarget); err != nil {
		t.Fatal(err)
	}
	name := "webhelm-extension-" + host.Version() + ".zip" // so the two versions are equal
	content, err := os.ReadFile(filepath.Join(out, name))
	if err != nil {
		t.Fatal(err)
	}
	if sums, _ := os.ReadFile(filepath.Join(out, "SHA256SUMS")); string(sums) != fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name) {
		t.Errorf("SHA256SUMS holds %q", sums)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.File {
		isCode := strings.HasPrefix(file.Name, "extension/") && slices.Contains([]string{".js", ".css", ".html", ".png", ".svg"}, path.Ext(file.Name))
		if !isCode && file.Name != "manifest.json" {
			t.Errorf("%s does not belong in a store", file.Name)
		}
	}

	manifest, _ := fs.ReadFile(archive, "manifest.json")
	named := regexp.MustCompile(`extension/[^"]+`).FindAllString(string(manifest), -1)
	if len(named) == 0 || strings.Contains(string(manifest), `"key"`) {
		t.Errorf("the manifest is %s", manifest)
	}
	for _, file := range named {
		if _, err := fs.Stat(archive, file); err != nil {
			t.Error(err)
		}
	}
}

func TestThePrivacyPageExplainsExactlyThePermissions(t *testing.T) {
	manifest, _ := os.ReadFile("../../manifest.json")
	page, _ := os.ReadFile("../../docs/privacy.md")
	asked := regexp.MustCompile(`\w+`).FindAllString(regexp.MustCompile(`"permissions": \[([^]]*)`).FindStringSubmatch(string(manifest))[1], -1)
	var explained []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllStringSubmatch(string(page), -1) {
		explained = append(explained, row[1])
	}
	if slices.Sort(explained); !slices.Equal(asked, explained) {
		t.Errorf("the manifest asks for %v, and the page explains %v", asked, explained)
	}
}
