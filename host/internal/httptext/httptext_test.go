package httptext

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	const shiftJIS = "\x8e\x9e\x8d\x8f"
	ascii := strings.Repeat("a", 2000)
	for _, c := range []struct{ name, contentType, body, end string }{
		{"header", "text/plain; charset=Shift_JIS", shiftJIS, "時刻"},
		{"meta", "text/html", "<meta charset=Shift_JIS>" + shiftJIS, ">時刻"},
		{"meta and no header", "", `<meta http-equiv=Content-Type content="text/html; charset=iso-8859-1">` + "\x80\xe9", ">€é"},
		{"header before meta", "text/html; charset=utf-8", "<meta charset=Shift_JIS>é", ">é"},
		{"meta in what is no page", "application/json", `["<meta charset=Shift_JIS>é"]`, `>é"]`},
		{"mark before header", "text/plain; charset=Shift_JIS", "\xff\xfe\xe9\x00", "é"},
		{"UTF-8 mark", "text/plain; charset=iso-8859-1", "\ufeffé", "é"},
		{"undeclared", "text/plain", "é", "é"},
		{"undeclared after much ASCII", "text/html", ascii + "é", "aé"},
		{"undeclared and invalid", "text/html", "caf\xe9 é", "caf\ufffd é"},
		{"unknown label", "text/plain; charset=nonsense", "é", "é"},
	} {
		if got := Decode([]byte(c.body), c.contentType); !strings.HasSuffix(got, c.end) || strings.HasPrefix(got, "\ufeff") {
			t.Errorf("%s: %.80q", c.name, got)
		}
	}
}
