package keys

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
		parsed, err := Parse(c.chord, 0)
		if err != nil {
			t.Fatal(err)
		}
		down := parsed.On(c.mac).Events(c.mac)[0].(*input.DispatchKeyEventArgs)
		if got := fmt.Sprint(*down.Modifiers, down.Commands); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestParseKey(t *testing.T) {
	for chord, want := range map[string]Key{
		"a": {"a", "KeyA", "a", 65, 0}, "Shift+1": {"!", "Digit1", "!", 49, shift}, "ctrl++": {"+", "Equal", "", 187, Control},
		"F5": {"F5", "F5", "", 116, 0}, "f": {"f", "KeyF", "f", 70, 0}, "space": {" ", "Space", " ", 32, 0}, "é": {"é", "", "é", 0, 0},
		"Control+Shift+Left": {"ArrowLeft", "ArrowLeft", "", 37, Control | shift}, "hello": {}, "a+b": {}, "": {},
	} {
		if got, _ := Parse(chord, 0); got != want {
			t.Errorf("%q is %+v", chord, got)
		}
	}
}
