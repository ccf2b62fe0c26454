package host

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/helper"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

func TestGeneratedDocsAreCurrent(t *testing.T) {
	for name, want := range map[string]string{"helpers.md": helper.Reference(), "errors.md": errorReference(t)} {
		path := filepath.Join("..", "docs", name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("docs/%s is stale; run `make docs`", name)
		}
	}
}

func TestEveryRPCMethodIsDocumented(t *testing.T) {
	page, _ := os.ReadFile("../docs/rpc.md")
	for method := range (&daemon{}).methods() {
		if !strings.Contains(string(page), "`"+method+"`") {
			t.Errorf("docs/rpc.md lacks %s", method)
		}
	}
}

// errorReference lists each code of package fault with its doc comment.
func errorReference(t *testing.T) string {
	page := "# Error codes\n\n<!-- Generated from host/fault by `make docs`. -->\n\n" +
		"A failure prints `webhelm: CODE: cause; next step` and exits 1; wrong usage exits 2. The code is `WebhelmError.code` in Python,\n" +
		"`error.data.code` over RPC and `fault.CodeOf(err)` in Go. Codes are never renamed or removed.\n"
	paths, _ := filepath.Glob("fault/codes*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			group := declaration.(*ast.GenDecl)
			page += fmt.Sprintf("\n## %s\n\n| Code | It means that |\n|---|---|\n", strings.TrimRight(group.Doc.Text(), ".\n"))
			for _, spec := range group.Specs {
				constant := spec.(*ast.ValueSpec)
				code, _ := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
				_, meaning, found := strings.Cut(strings.Join(strings.Fields(constant.Doc.Text()), " "), " means that ")
				if !found {
					t.Errorf(`the comment on %s should read "%[1]s means that …"`, constant.Names[0])
				}
				page += fmt.Sprintf("| `%s` | %s |\n", code, meaning)
			}
		}
	}
	return page
}
