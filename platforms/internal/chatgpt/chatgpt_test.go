package chatgpt

import (
	"slices"
	"strings"
	"testing"
)

func TestTurnShowsPrompt(t *testing.T) {
	head, tail := strings.Repeat("h", 64), strings.Repeat("t", 64)
	prompt := head + strings.Repeat("m", 30) + tail
	for _, tc := range []struct {
		name, text    string
		hasCode, want bool
	}{
		{"equal but for white space", " " + prompt + "\n", false, true},
		{"a prefix", prompt[:150], false, false},
		{"one omitted without code", head + strings.Repeat("m", 29) + tail, false, false},
		{"one omitted", head + strings.Repeat("m", 29) + tail, true, true},
		{"24 omitted", head + strings.Repeat("m", 6) + tail, true, true},
		{"25 omitted", head + strings.Repeat("m", 5) + tail, true, false},
		{"omitted at the start", prompt[1:], true, false},
		{"omitted at the end", prompt[:len(prompt)-1], true, false},
		{"other words in the middle", head + strings.Repeat("x", 20) + tail, true, false},
		{"longer", head + strings.Repeat("m", 31) + tail, true, false},
	} {
		if got := (turn{Texts: []string{tc.text}, HasCode: tc.hasCode}).shows(prompt); got != tc.want {
			t.Errorf("%s: got %v", tc.name, got)
		}
	}
}

func TestNewKeys(t *testing.T) {
	for _, tc := range []struct {
		earlier, now, want string
		anchored           bool
	}{
		{"a b c", "b c d", "d", true},
		{"c", "a b c", "", true},
		{"c", "a b c d", "d", true},
		{"", "a b", "a b", false},
	} {
		got, anchored := newKeys(strings.Fields(tc.earlier), strings.Fields(tc.now))
		if !slices.Equal(got, strings.Fields(tc.want)) || anchored != tc.anchored {
			t.Errorf("%+v: got %v, %v", tc, got, anchored)
		}
	}
}

func TestPlaces(t *testing.T) {
	const origin, id = "http://chat.test", "0a1b2c3d-0000-4000-8000-00000000000f"
	for _, tc := range []struct {
		to      place
		address string
		want    bool
	}{
		{place{}, origin + "/?model=x", true},
		{place{}, origin + "/c/local-chatgpt%3A" + id, false},
		{place{}, origin + "/g/g-p-1/project", false},
		{place{}, "http://other.test/", false},
		{place{project: "g-p-1"}, origin + "/g/g-p-1-its-name/project", true},
		{place{project: "g-p-1"}, origin + "/g/g-p-12/project", false},
		{place{project: "g-p-1"}, origin + "/", false},
		{place{"g-p-1", id}, origin + "/g/g-p-2/c/" + id, true},
		{place{"", id}, origin + "/c/" + strings.ToUpper(id), true},
		{place{"", id}, origin + "/c/" + strings.Replace(id, "0a", "0b", 1), false},
	} {
		if got := tc.to.isAt(origin, tc.address); got != tc.want {
			t.Errorf("%+v at %s: got %v", tc.to, tc.address, got)
		}
	}
	if isLoginURL(origin, origin+"/g/g-p-1-login-page/project") || !isLoginURL(origin, "http://id.test/login") {
		t.Error("a login page and a Project named after one are confused")
	}
}
