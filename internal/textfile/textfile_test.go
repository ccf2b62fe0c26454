package textfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"plain": "a\né", "mark and CRLF": "\xef\xbb\xbfa\r\né", "CR": "a\ré", "end mark": "a\né\x1a",
		"UTF-16LE": "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "UTF-16BE": "\xfe\xff\x00a\x00\n\x00\xe9",
	} {
		if got, err := Decode(name, []byte(data)); got != "a\né" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestErrorsGiveTheirPlace(t *testing.T) {
	_, encoding := Decode("f", []byte("ok\né \xe9"))
	_, unmarked := Decode("f", []byte("a\x00\n\x00\xe9\x00"))
	_, syntax := JSON("f", "{\n \"é\": 1,\n}")
	for want, err := range map[string]error{"line 2, column 3": encoding, "line 3, column 1": syntax, "line 1, column 2, as UTF-16": unmarked} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s in %v", want, err)
		}
	}
}
