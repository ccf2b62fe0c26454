package redact

import "testing"

func TestWhatThePersonTypesIsKeptFromTheAgent(t *testing.T) {
	var store Store
	typed := store.Of("mine")
	typed.AddSecret("wrong")
	enter := func(before, text string, private bool) {
		for i := range len(text) {
			typed.NotePerson(before, text[:i+1], private)
			before = text[:i+1]
		}
	}
	enter("", "wrong-guess1", true)
	enter("wrong-guess1", "Tr0ub4dor", true)
	enter("", "1200 Main Street", false)
	enter("", "918273", false)
	enter("", "739", true)

	const text = "wrong wrong-guess1 Tr0ub4dor Tr0ub4do 918273 1200 Main Street 739 /?to=1200+Main+Street&c=739"
	for name, got := range map[string][2]string{
		"a page":          {typed.ForPage().Blot(text), "*** *** *** Tr0ub4do *** 1200 Main Street 739 /?to=***&c=***"},
		"traffic":         {typed.ForTraffic().Blot(text), "*** *** *** *** *** *** 739 /?to=***&c=***"},
		"another session": {store.Of("other").ForPage().Blot("Tr0ub4dor 918273"), "*** 918273"},
	} {
		if got[0] != got[1] {
			t.Errorf("%s has %s", name, got[0])
		}
	}
}
