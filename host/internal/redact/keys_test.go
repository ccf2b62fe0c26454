package redact

import "testing"

func TestHoldsKey(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"4111111111111111", "my card is 5555 5555 5555 4444.", "3782-822463-10005", "sk-live-ABCDEFGH", "AKIAIOSFODNN7EXAMPLE",
			"key=Xq7vB2mK9pL4wR8tZ3nY6c", "9f86d081884c7d659a2feaa0c55ad015", "wJalrXUtnFEMI/K7MDENG/bPxRfi9Yz4Kq2AbT8c",
			"-----BEGIN RSA PRIVATE KEY-----\nAAAA", "see https://a.test/reset/4f9a2c71",
		},
		false: {
			"4111111111111112", "9780306406157", "+49 30 1234 5678", "INV-2031-000042", "ada.lovelace1815@corp.example",
			"getElementsByTagNameAndMore", "123e4567-e89b-12d3-a456-426614174000", "Quarterly_Report_2031_Q3_Final_v2.xlsx",
			"https://a.test/blog/10-things-to-do-in-2031", "sk-learn-is-a-library",
		},
	} {
		for _, text := range texts {
			if HoldsKey(text) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

func TestTokensInPathsAreNotStored(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.test/password/reset/4f9a2c71?next=/":                  "https://a.test/password/reset/***?next=/",
		"https://a.test/invite/123e4567-e89b-12d3-a456-426614174000/":    "https://a.test/invite/***/",
		"https://a.test/services/T01/B02/Xq7vB2mK9pL4wR8tZ3nY6c":         "https://a.test/services/T01/B02/***",
		"https://a.test/bot12345:AAH7vB2mK9pL4wR8tZ3nY6cQ/getMe":         "https://a.test/***/getMe",
		"https://a.test/#/verify/a1b2c3d4e5":                             "https://a.test/#/verify/***",
		"https://a.test/file#Xq7vB2mK9pL4wR8tZ3nY6c":                     "https://a.test/file#***",
		"a.test/feed/9f86d081884c7d659a2feaa0c55ad015.ics":               "a.test/feed/***",
		`{"pattern":"*/magic/a1b2c3d4e5"}`:                               `{"pattern":"*/magic/***"}`,
		"https://a.test/orders/123e4567-e89b-12d3-a456-426614174000":     "",
		"https://a.test/commit/da39a3ee5e6b4b0d3255bfef95601890afd807aa": "",
		"https://a.test/Plan-9f86d081884c7d659a2feaa0c55ad015":           "",
		"https://a.test/login/two-factor":                                "",
		"https://a.test/blog/how-to-reset-a-router/2031-08-19":           "",
		"https://a.test/authors/20310819/Samsung-Galaxy-S24-5G-256GB":    "",
		"/tmp/Xq7vB2mK9pL4wR8tZ3nY6c/shot.png":                           "",
	} {
		if got := (Passwords{}).Scrub(text); want == "" && got != text || want != "" && got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
