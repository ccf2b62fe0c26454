// Package architecture tests that the code has the shape that docs/architecture.md describes.
package architecture

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/internal/sourcetest"
)

const root = "../.."

// entry is a name in the package table. Rows count from the top.
type entry struct {
	name string
	row  int
}

func (e entry) covers(folder string) bool {
	parent, withChildren := strings.CutSuffix(e.name, "/...")
	return folder == parent || withChildren && strings.HasPrefix(folder, parent+"/")
}

func packageTable(t *testing.T) (entries []entry) {
	page, err := os.ReadFile(root + "/docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "| Package | Job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	quoted := regexp.MustCompile("`([^`]+)`")
	for row, line := range strings.Split(table, "\n") {
		cell, _, _ := strings.Cut(strings.TrimPrefix(line, "|"), "|")
		folder := ""
		for _, match := range quoted.FindAllStringSubmatch(cell, -1) {
			if strings.HasSuffix(match[1], "/") {
				folder = match[1]
			} else {
				entries = append(entries, entry{folder + match[1], row})
			}
		}
	}
	return entries
}

// imports maps each package that the binary links, on any system, to those of the module that it imports.
func imports(t *testing.T) map[string]map[string]bool {
	graph := map[string]map[string]bool{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, listed := range sourcetest.List(t, root, []string{"GOOS=" + system}, "-deps", "./cmd/webhelm") {
			folder, ours := sourcetest.Folder(listed.ImportPath)
			if !ours {
				continue
			}
			if graph[folder] == nil {
				graph[folder] = map[string]bool{}
			}
			for _, path := range listed.Imports {
				if imported, ours := sourcetest.Folder(path); ours {
					graph[folder][imported] = true
				}
			}
		}
	}
	return graph
}

func TestImportsRunDownThePackageTable(t *testing.T) {
	graph := imports(t)
	places := map[string]entry{}
	for _, e := range packageTable(t) {
		used := false
		for folder := range graph {
			if !e.covers(folder) {
				continue
			}
			if _, twice := places[folder]; twice {
				t.Errorf("the table in docs/architecture.md has %s twice", folder)
			}
			places[folder] = e
			used = true
		}
		if !used {
			t.Errorf("the table in docs/architecture.md has %s, which is no part of the binary", e.name)
		}
	}
	for folder, imported := range graph {
		from, placed := places[folder]
		if !placed {
			t.Errorf("add %s to the package table in docs/architecture.md", folder)
			continue
		}
		for other := range imported {
			if to, placed := places[other]; placed && to != from && to.row <= from.row {
				t.Errorf("%s imports %s, which is not below it in docs/architecture.md", folder, other)
			}
		}
	}
}
