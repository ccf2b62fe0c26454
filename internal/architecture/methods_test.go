package architecture

import (
	"go/types"
	"testing"

	"github.com/webhelm/webhelm/internal/sourcetest"
)

const maxMethods = 60

// countMethods includes promoted methods, but not a library's private ones, which no code here can call.
func countMethods(named types.Type) (count int) {
	if !types.IsInterface(named) {
		named = types.NewPointer(named)
	}
	for method := range types.NewMethodSet(named).Methods() {
		if _, ours := sourcetest.Folder(packagePath(method.Obj())); ours || method.Obj().Exported() {
			count++
		}
	}
	return count
}

func packagePath(declared types.Object) string {
	if declared.Pkg() == nil { // the Error method of the built-in error
		return ""
	}
	return declared.Pkg().Path()
}

func TestNoTypeHasTooManyMethods(t *testing.T) {
	counted := 0
	for _, p := range sourcetest.Load(t, root) {
		for _, declared := range p.Info.Defs {
			name, ok := declared.(*types.TypeName)
			if !ok || name.IsAlias() {
				continue
			}
			count := countMethods(name.Type())
			counted += count
			if count > maxMethods {
				t.Errorf("%s.%s has %d methods, counting those that it embeds; split it so that none has more than %d",
					p.Folder, name.Name(), count, maxMethods)
			}
		}
	}
	if counted == 0 {
		t.Error("no method was found")
	}
}
