package tab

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
