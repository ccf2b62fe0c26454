package agent

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// simplify leaves one type in each place, and drops additionalProperties, since Gemini refuses anything else.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if at := slices.IndexFunc(schema.Types, func(kind string) bool { return kind != "null" }); at >= 0 {
		schema.Type, schema.Types = schema.Types[at], nil
	}
	schema.AdditionalProperties = nil
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}

// anyValue is declared as text, since a schema must name a type. A list or an object may come as it is, or as JSON in the text.
type anyValue json.RawMessage

func (v *anyValue) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil && json.Valid([]byte(text)) && (text[0] == '[' || text[0] == '{') {
		data = []byte(text)
	}
	*v = slices.Clone(data)
	return nil
}
