package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBundlesAreCurrent(t *testing.T) {
	for _, b := range bundles {
		want, err := b.build()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(filepath.Join(root, b.output)); string(got) != want {
			t.Errorf("%s is stale: run go generate ./...", b.output)
		}
	}
}

func TestOnlyMemberAccessIsAliased(t *testing.T) {
	code, err := compileFormSafe(filepath.Join(root, "host/internal/page/world"), `
		exported = (form, id, children) => [
			form.role, form?.parentNode, form.length, form.matches('a.hidden'), /b.title/, {title: 1, id, focus() {}}, ...children,
		];`)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`[form.$role,form?.$parentNode,form.length,form.$matches("a.hidden"),/b.title/,{title:1,id:id,focus(){}},...children]`,
		`"matches parentNode role"`,
	} {
		if !strings.Contains(code, want) {
			t.Errorf("no %s in\n%s", want, code)
		}
	}
}
