package consent

import (
	"path/filepath"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/workspace"
)

// opener returns a function that reads one database anew, as each daemon does.
func opener(t *testing.T) func() *Book {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return func() *Book {
		book, err := Open(t.Context(), db, func() {})
		must(t, err)
		return book
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRulesForSites(t *testing.T) {
	open := opener(t)
	for site, rule := range map[string]Rule{
		" https://WWW.Bank.com/login?a=1 ": NoAgents, "shop.com": ReadOnly, "beta.shop.com": Freely, "app.wiki.com": Freely, "localhost:3000": Freely, "bücher.de": ReadOnly, "127.0.0.1:81": Freely,
	} {
		must(t, open().SetRule(t.Context(), site, rule))
	}
	book := open()
	for _, tc := range []struct {
		url, page string
		want      workspace.Writes
	}{
		{"https://bank.com/pay", "", "deny"},
		{"https://notbank.com/", "", "ask"},
		{"https://xn--bcher-kva.de/", "", "deny"},
		{"https://www.shop.com:8443/", "", "deny"},
		{"https://beta.shop.com/", "https://beta.shop.com/", "allow"},
		{"wss://beta.shop.com/", "", "allow"},
		{"https://other.com/", "https://shop.com/", "deny"},
		{"https://shop.com/", "https://beta.shop.com/", "deny"},
		{"https://api.wiki.com/", "https://app.wiki.com/", "allow"},
		{"https://other.com/", "https://app.wiki.com/", "ask"},
		{"http://localhost:3000/", "", "allow"},
		{"http://localhost:4000/", "http://localhost:3000/", "ask"},
		{"http://127.0.0.1:82/", "http://127.0.0.1:81/", "ask"},
	} {
		if got := book.Writes(tc.url, tc.page, workspace.AskWrites); got != tc.want {
			t.Errorf("a write to %s from %q: %s, want %s", tc.url, tc.page, got, tc.want)
		}
	}
	if book.Check("https://my.bank.com./") == nil || book.Check("about:blank") != nil || book.Check("https://bank.com.other.com/") != nil {
		t.Error("agents are kept out of the wrong sites")
	}
	for _, bad := range [][2]string{{"", "ask"}, {"two words", "ask"}, {"shop.com", "maybe"}} {
		if err := book.SetRule(t.Context(), bad[0], Rule(bad[1])); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestOnlyGrantsOfReadsLast(t *testing.T) {
	open := opener(t)
	book := open()
	for _, grant := range []Grant{{ID: "kept", Kind: OnlyReads}, {ID: "withdrawn", Kind: OnlyReads}, {ID: "site", Kind: WholeSite, Session: "s"}} {
		must(t, book.Give(t.Context(), grant))
	}
	must(t, book.Withdraw(t.Context(), "withdrawn"))
	if stored := open().Grants(); len(stored) != 1 || stored[0].ID != "kept" || !book.Has("site") {
		t.Errorf("the next daemon has %v", stored)
	}
	if book.EndSession("s"); book.Has("site") || !book.Has("kept") {
		t.Errorf("after the session: %v", book.Grants())
	}
}
