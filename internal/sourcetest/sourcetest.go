// Package sourcetest type-checks a checkout, for tests that hold its code to a rule.
package sourcetest

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Module is the import path of the checkout's top folder.
const Module = "github.com/webhelm/webhelm"

// Package is one of the module's packages, without its tests.
type Package struct {
	// Folder is its path in the checkout.
	Folder string
	Types  *types.Package
	Info   *types.Info
	Files  []*ast.File
}

// Folder returns the folder of an import path, if that belongs to the module.
func Folder(importPath string) (string, bool) {
	if importPath == Module {
		return ".", true
	}
	return strings.CutPrefix(importPath, Module+"/")
}

// Listed is what `go list` says of a package.
type Listed struct {
	ImportPath, Dir, Export string
	GoFiles, Imports        []string
}

// List runs `go list` in root, with extra environment variables.
func List(t testing.TB, root string, env []string, args ...string) []Listed {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", append([]string{"list", "-json=ImportPath,Dir,Export,GoFiles,Imports"}, args...)...)
	cmd.Dir = root
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	var all []Listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var one Listed
		if err := decoder.Decode(&one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}

// Load type-checks the module's packages that the binary links.
func Load(t testing.TB, root string) []Package {
	t.Helper()
	listed := List(t, root, nil, "-deps", "-export", "./cmd/webhelm")
	exports := map[string]string{}
	for _, one := range listed {
		exports[one.ImportPath] = one.Export
	}
	positions := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	var all []Package
	for _, one := range listed {
		folder, ours := Folder(one.ImportPath)
		if !ours {
			continue
		}
		p := Package{Folder: folder, Info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}}}
		for _, name := range one.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(one.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			p.Files = append(p.Files, file)
		}
		var err error
		p.Types, err = config.Check(one.ImportPath, positions, p.Files, p.Info)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}
