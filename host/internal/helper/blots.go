package helper

import (
	"encoding/json"
	"maps"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// WithoutBlots keeps the stars that an agent was shown in place of a secret from reaching a site.
// An address gets its true form back, and a text to type is refused.
func (h *Helper) WithoutBlots(given Args, typed *redact.Typed) (Args, error) {
	for _, param := range h.Params {
		var text string
		isAddress, isTyped := param.Name == "url", param.role == "typed" || param.role == "answer"
		if !isAddress && !isTyped || json.Unmarshal(given[param.Name], &text) != nil {
			continue
		}
		switch whole := typed.TrueAddress(text); {
		case isAddress && whole != "":
			given = maps.Clone(given)
			given[param.Name] = quoted(whole)
		case isAddress && typed.HoldsBlot(text):
			return given, fault.New(fault.NotAllowed, "the *** in the address stands for a secret that was blotted out, so nothing was loaded").
				Then("click the link instead")
		case typed.HoldsBlot(text):
			return given, fault.New(fault.NotAllowed, "the *** in the text stands for a secret that was blotted out, so nothing was typed").
				Then("leave that part as it is: add to the field with fill_input(clear_first=False), or type at the caret with type_text(). Type stars of your own in two calls")
		}
	}
	return given, nil
}
