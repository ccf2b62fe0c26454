package main

import (
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed members.txt
var memberList string

// mark is put before each property that has the name of an element's member. No source contains it.
const mark = "$member$"

var marked = regexp.MustCompile(`(\.?)` + regexp.QuoteMeta(mark) + `(\w+)`)

// compileFormSafe turns `x.role` into `x.$role`, and starts the code by defining those
// aliases with page/inpage/dom/forms.js, which says why.
//
// esbuild finds the properties on the syntax tree, so strings are never touched. It also
// marks the keys of object literals. Those get their names back, because Go reads them.
func compileFormSafe(dir, source string) (string, error) {
	members := elementMembers()
	marking := options(dir, source)
	marking.MangleProps = "^(" + strings.Join(members, "|") + ")$"
	marking.MangleCache = map[string]any{}
	for _, name := range members {
		marking.MangleCache[name] = mark + name
	}
	code, err := run(marking)
	if err != nil {
		return "", err
	}

	used := map[string]bool{}
	code = marked.ReplaceAllStringFunc(code, func(property string) string {
		dot, name, _ := strings.Cut(property, mark)
		if dot == "" {
			return name
		}
		used[name] = true
		return ".$" + name
	})

	names := strings.Join(slices.Sorted(maps.Keys(used)), " ")
	aliasing := options(filepath.Join(root, "host/internal/page/inpage"), fmt.Sprintf("import {aliasMembers} from './dom/forms.js'; aliasMembers(%q.split(' '));", names))
	aliasing.Format = api.FormatIIFE
	aliases, err := run(aliasing)
	return aliases + code, err
}

func elementMembers() []string {
	var members []string
	for line := range strings.Lines(memberList) {
		if !strings.HasPrefix(line, "#") {
			members = append(members, strings.Fields(line)...)
		}
	}
	return members
}
