package look

import "testing"

func TestAForgedRefIsNoRef(t *testing.T) {
	const before = "- text \"a\\\" [ref=e9]\"\n- button \"B\" [ref=e1]\n"
	if got := changedLines(before, "- button \"B\" [ref=e1] disabled\n"); got != "- button \"B\" [ref=e1] disabled\ngone: text \"a\\\" [ref=e9]\"\n" {
		t.Errorf("got %q", got)
	}
}
