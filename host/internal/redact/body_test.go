package redact

import "testing"

func TestBody(t *testing.T) {
	typed := Passwords{"hünter 2&", "42"}
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n"
	}
	for body, want := range map[string]string{
		"qty=two&author=ann&passenger=bo&note=a+b": "qty=two&author=ann&passenger=bo&note=a+b",
		"user%5Bpassword%5D=abc&_csrf=x&n=420":     "user%5Bpassword%5D=***&_csrf=***&n=420",
		"f1=h%C3%BCnter+2%26&f2=42":                "f1=***&f2=***",
		"q=%7B%22apiKey%22%3A%22k%22%7D":           "q=%7B%22apiKey%22%3A%22***%22%7D",
		"https://a.test/?access_token=t&page=2":    "https://a.test/?access_token=***&page=2",

		`{"a": {"newPassword": "x\"y", "credentials": {"k": [1]}}, "hasPassword": true, "nextPageToken": "p", "secretary": "s"}`: `{"a": {"newPassword": "***", "credentials": "***"}, "hasPassword": true, "nextPageToken": "p", "secretary": "s"}`,

		`{"f":["h\u00fcnter 2\u0026"],"g":42,"h":"{\"token\":\"t\"}"}`:       `{"f":["***"],"g":"***","h":"{\"token\":\"***\"}"}`,
		part("pwd", "a\r\nb") + part("f", "42") + part("n", "ann") + "--b--": part("pwd", "***") + part("f", "***") + part("n", "ann") + "--b--",
		"<login><user>ann</user><password>x</password></login>":              "<login><user>ann</user><password>***</password></login>",
	} {
		if got := typed.Body(body); got != want {
			t.Errorf("%q\n got %q\nwant %q", body, got, want)
		}
	}
}

func TestARefusalKeepsItsReason(t *testing.T) {
	const want = `{"password":["is too short"],"token":"***"}`
	if got := (Passwords{}).Refusal(`{"password":["is too short"],"token":"t"}`); got != want {
		t.Errorf("got %s", got)
	}
}
