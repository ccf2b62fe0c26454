package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/internal/plainjson"
)

func TestTheFirstRequestSuitsSmallAndStrictServers(t *testing.T) {
	tools := toolDefinitions()
	// About 3,000 tokens, of the 4,096 that Ollama has by default.
	if size := len(instructions()) + len(plainjson.Must(tools)); size > 11_000 {
		t.Errorf("instructions and tools take %d bytes", size)
	}
	for _, tool := range tools {
		for name, property := range tool.Parameters["properties"].(map[string]any) {
			if _, single := property.(map[string]any)["type"].(string); !single {
				t.Errorf("%s.%s has no single type: %v", tool.Name, name, property)
			}
		}
		if strings.Contains(string(plainjson.Must(tool.Parameters)), "additionalProperties") {
			t.Errorf("%s has additionalProperties", tool.Name)
		}
	}
}

func TestOutputDataMayBeJSONInText(t *testing.T) {
	for given, want := range map[string]string{`"[1]"`: `[1]`, `{"a":1}`: `{"a":1}`, `"12"`: `"12"`, `""`: `""`, `"[draft]"`: `"[draft]"`} {
		var value anyValue
		if err := json.Unmarshal([]byte(given), &value); err != nil || string(value) != want {
			t.Errorf("%s became %s, %v", given, value, err)
		}
	}
}
