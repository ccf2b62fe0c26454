package redact

import "testing"

func TestABlotIsKnownWhenItComesBack(t *testing.T) {
	var store Store
	reader, writer := store.Of("reader"), store.Of("writer")
	reader.AddSecret("ada@corp.example")
	if reader.HoldsBlot("***") {
		t.Error("stars were taken for a blot before there was any")
	}
	reader.ForPage().Blot("Questions go to ada@corp.example, or to Bo")
	for text, want := range map[string]bool{
		"Questions go to ***, or to Bo. Today": true, "WRITE TO *** NOW": true, "Ask ***, or call": true, "go to *******": true,
		"up to ***very*** loud": false, "one\n\n***\n\ntwo": false, "a *** hotel": false, "to **********": false,
	} {
		if reader.HoldsBlot(text) != want || writer.HoldsBlot(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}

	reader.ForPage().Blot("ada@corp.example")
	if !reader.HoldsBlot("Dear ***!") || writer.HoldsBlot("Dear ***!") || reader.HoldsBlot("***bold***") {
		t.Error("after a blot with no neighbour, lone stars should be refused in that session alone")
	}
}

func TestABlottedAddressIsKnownOnlyIfItIsTheOnlyOne(t *testing.T) {
	var store Store
	typed := store.Of("mine")
	typed.AddSecret("ada@corp.example")
	typed.AddSecret("x7-tangerine")
	typed.ForPage().Blot("[Me](https://a.test/u/ada%40corp.example/edit), https://a.test/?a=x7-tangerine https://a.test/?a=ada@corp.example")
	const blotted = "https://a.test/u/***/edit"
	if got := typed.TrueAddress(blotted); got != "https://a.test/u/ada%40corp.example/edit" {
		t.Errorf("got %q", got)
	}
	if got := typed.TrueAddress("https://a.test/?a=***") + store.Of("other").TrueAddress(blotted); got != "" {
		t.Errorf("got %q", got)
	}
}
