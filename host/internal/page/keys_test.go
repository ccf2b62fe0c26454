package page

import (
	"fmt"
	"testing"

	"github.com/mafredri/cdp/protocol/input"
)

func TestShortcutsOnEachSystem(t *testing.T) {
	for _, c := range []struct {
		chord string
		mac   bool
		want  string
	}{
		{"ControlOrMeta+a", false, "2 []"},
		{"ControlOrMeta+a", true, "4 [selectAll]"},
		{"Control+a", true, "2 [selectAll]"},
		{"Control+c", true, "2 []"},
		{"Meta+Shift+z", true, "12 [redo]"},
		{"Meta+Shift+ArrowLeft", true, "12 [moveToLeftEndOfLineAndModifySelection]"},
		{"Meta+Backspace", true, "4 [deleteToBeginningOfLine]"},
	} {
		parsed, err := parseKey(c.chord, 0)
		if err != nil {
			t.Fatal(err)
		}
		down := parsed.on(c.mac).events(c.mac)[0].(*input.DispatchKeyEventArgs)
		if got := fmt.Sprint(*down.Modifiers, down.Commands); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
