package world

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
)

func TestSelectorsAreReadAsThePageReadsThem(t *testing.T) {
	var examples struct {
		Refs, NotRefs, NoLastNth []string
		LastNth                  map[string]int
	}
	file, err := os.ReadFile("../inpage/selector/examples.json")
	if err == nil {
		err = json.Unmarshal(file, &examples)
	}
	if err != nil || len(examples.Refs) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, selector := range slices.Concat(examples.Refs, examples.NotRefs) {
		if want := slices.Contains(examples.Refs, selector); IsRef(selector) != want {
			t.Errorf("IsRef(%q) should be %v", selector, want)
		}
	}
	for selector, want := range examples.LastNth {
		if _, nth, found := cutNth(selector); !found || nth != want {
			t.Errorf("cutNth(%q) gives %d, %v", selector, nth, found)
		}
	}
	for _, selector := range examples.NoLastNth {
		if rest, _, found := cutNth(selector); found || rest != selector {
			t.Errorf("cutNth(%q) leaves %q", selector, rest)
		}
	}
}
