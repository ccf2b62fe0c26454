package helper

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/internal/bounded"
)

// maxRowChars is how much of a row a person is shown.
const maxRowChars = 120

// Value is what the call types or chooses, uncut. It is "" for a password, a key or a secret, and until the field is known to be public.
func (n Narration) Value() string {
	for _, param := range n.Helper.Params {
		switch {
		case param.role == "typed":
			text := n.text(param)
			inWords := param.Name == "key" && keys.CommandKey(text) != ""
			if n.Traced != nil && n.Traced.Public && !redact.HoldsKey(text) && !inWords {
				return n.Scrub(text)
			}
		case param.role == "chosen" && param.Type == "boolean":
			if string(n.Args[param.Name]) == "false" {
				return "off"
			}
			return "on"
		case param.role == "chosen":
			var options stringList
			_ = json.Unmarshal(n.Args[param.Name], &options) // then nothing is chosen
			return n.withoutSecrets(strings.Join(options, ", "))
		}
	}
	return ""
}

// Chooses reports whether the helper's Value is a choice, which its words name, and not a typed text.
func (h *Helper) Chooses() bool {
	return slices.ContainsFunc(h.Params, func(param Param) bool { return param.role == "chosen" })
}

// Row makes the text around a control fit to be shown and stored.
func (n Narration) Row(text string) string { return bounded.Text(n.withoutSecrets(text), maxRowChars) }

func (n Narration) withoutSecrets(text string) string { return redact.WithoutKeys(n.Scrub(text)) }
