package page

import "testing"

func TestCleanURL(t *testing.T) {
	for text, want := range map[string]string{
		" https://a.test/x y ": "https://a.test/x y", "a.test/x": "https://a.test/x", "a.test:8443": "https://a.test:8443", "localhost:3000": "http://localhost:3000",
		"127.0.0.1/x": "http://127.0.0.1/x", "about:blank": "about:blank",
		"": "", "two words": "", "http://": "", "htp://a.test": "", "javascript:alert(1)": "", "mailto:a@b.test": "", "http://a b/": "", "/path": "",
	} {
		if got, _ := CleanURL(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestParseKey(t *testing.T) {
	for chord, want := range map[string]key{
		"a": {"a", "KeyA", "a", 65, 0}, "Shift+1": {"!", "Digit1", "!", 49, shift}, "ctrl++": {"+", "Equal", "", 187, control},
		"F5": {"F5", "F5", "", 116, 0}, "f": {"f", "KeyF", "f", 70, 0}, "space": {" ", "Space", " ", 32, 0}, "é": {"é", "", "é", 0, 0},
		"Control+Shift+Left": {"ArrowLeft", "ArrowLeft", "", 37, control | shift}, "hello": {}, "a+b": {}, "": {},
	} {
		if got, _ := parseKey(chord, 0); got != want {
			t.Errorf("%q is %+v", chord, got)
		}
	}
}

func TestAForgedRefIsNoRef(t *testing.T) {
	const before = "- text \"a\\\" [ref=e9]\"\n- button \"B\" [ref=e1]\n"
	if got := changedLines(before, "- button \"B\" [ref=e1] disabled\n"); got != "- button \"B\" [ref=e1] disabled\ngone: text \"a\\\" [ref=e9]\"\n" {
		t.Errorf("got %q", got)
	}
}
