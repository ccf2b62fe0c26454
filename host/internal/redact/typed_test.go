package redact

import (
	"fmt"
	"slices"
	"testing"
)

func TestTheStoreKeepsSessionsAndSourcesApart(t *testing.T) {
	var store Store
	mine, other := store.Of("mine"), store.Of("other")
	other.AddSecret("x7-tangerine")
	mine.Add(Secret, "admin")
	mine.Add(Field, "hunter22")
	for i := range 2 * maxPersons {
		mine.Add(Person, fmt.Sprint("word ", i))
	}
	if got := mine.From(Secret, Field); !slices.Equal(got, Passwords{"x7-tangerine", "admin", "hunter22"}) {
		t.Errorf("the session has %q", got)
	}
	if got := mine.From(Person); len(got) != maxPersons || got[0] != fmt.Sprint("word ", maxPersons) {
		t.Errorf("the person's latest texts are %q", got)
	}
	store.Forget("mine")
	for _, typed := range []*Typed{other, store.Of("mine")} {
		if got := typed.From(Secret, Field, Person); !slices.Equal(got, Passwords{"x7-tangerine"}) {
			t.Errorf("another session has %q", got)
		}
	}
}

func TestADraftGivesWayOnlyToItsOwnText(t *testing.T) {
	var typed Typed
	typed.Add(Field, "pass")
	for i := range len("password") {
		typed.Revise(Field, "password"[:i], "password"[:i+1])
	}
	if got := typed.From(Field); !slices.Equal(got, Passwords{"pass", "password"}) {
		t.Errorf("got %q", got)
	}
}
