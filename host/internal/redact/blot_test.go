package redact

import "testing"

func TestBlot(t *testing.T) {
	typed := Passwords{`p "é/&<1`, " padded-1 ", "493817", "admin", "a-long-key-0123456789", "first line\nMIIEvQIBADANBg9", "4111111111111111"}.Blotter()
	for text, want := range map[string]string{
		`p "é/&<1`:                                    "***",
		`p \"\u00e9\/\u0026\u003C1`:                   "***",
		"?a=p+%22%C3%A9%2F%26%3C1&b":                  "?a=***&b",
		"?a=p%20%22%e9/&%3c1":                         "?a=***",
		"?to=p%2B%2522%25C3%25A9%252F%2526<1":         "?to=***",
		"p &quot;é/&amp;&lt;1":                        "***",
		"?t=padded-1":                                 "?t=***",
		"493817 14938170 %22493817":                   "*** 14938170 %22***",
		"a-lo… …456789":                               "***… …***",
		"first  line  \n\nMIIEvQIBADANBg9":            "***",
		"2 | MIIEvQIBADANBg9":                         "2 | ***",
		"n=4111+1111+1111+1111":                       "n=***",
		"(https://admin.a.test/admin/users?as=admin)": "(https://admin.a.test/admin/users?as=***)",
		`href="admin/" /home/admin ada/admin`:         `href="admin/" /home/admin ada/***`,
		"/in?next=%2Fadmin%2Fusers&p=admin":           "/in?next=%2Fadmin%2Fusers&p=***",
		"https://ada:admin@a.test/493817":             "https://ada:***@a.test/***",
		"administer %3Dadmin":                         "administer %3D***",
		"a-long-key-01… a-long-key":                   "***… a-long-key",
	} {
		if got := typed.Blot(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestBlottedJSONKeepsItsShape(t *testing.T) {
	typed, given := Passwords{"value", "493817"}.Blotter(), []byte(`{"value": ["a\nvalue", 493817, null], "bytes": "cT00OTM4MTc="}`)
	if got := string(typed.BlotJSON(given)); got != `{"value": ["a\n***", 493817, null], "bytes": "cT0qKio="}` {
		t.Errorf("BlotJSON gave %s", got)
	}
	if got := string(typed.BlotValue([]byte(`{"value":[493817,NaN]}`))); got != `{"***":["***",NaN]}` {
		t.Errorf("BlotValue gave %s", got)
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"https://ada:p@ss@a.test/@bo":                "https://ada:***@a.test/@bo",
		"https://token@a.test/":                      "https://***@a.test/",
		"ada:pw@a.test":                              "ada:***@a.test",
		"mailto:ada@a.test":                          "mailto:ada@a.test",
		"/?apiKey=k&page=2#access_token=t":           "/?apiKey=***&page=2#access_token=***",
		"/?code=US&key=PROJ-1&pageToken=p":           "/?code=US&key=PROJ-1&pageToken=p",
		"/?code=0123456789abcdef":                    "/?code=***",
		"/?X-Amz-Signature=0123456789abcdef":         "/?X-Amz-Signature=***",
		"/?next=%2Fx%3Ftoken%3Dt":                    "/?next=%2Fx%3Ftoken%3D***",
		"*/reset?token=* and input[name=password]=x": "*/reset?token=* and input[name=password]=x",
	} {
		if got := Addresses(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
