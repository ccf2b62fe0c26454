// Package printing words results and errors as the command line prints them.
package printing

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/webhelm/webhelm/host/fault"
)

// Value is a helper's or a script's result: a string as it is, null as nothing, and anything else as JSON.
func Value(value json.RawMessage) string {
	text := string(value)
	if text == "" || text == "null" {
		return ""
	}
	if value[0] == '"' {
		_ = json.Unmarshal(value, &text) // it came as JSON
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

// BriefValue is Value for a result that a look follows. It leaves out the result of an action
// that has nothing to report, or only the address that the look gives too.
func BriefValue(value json.RawMessage) string {
	var keys map[string]json.RawMessage
	if json.Unmarshal(value, &keys) == nil && (string(value) == "{}" || len(keys) == 1 && keys["url"] != nil) {
		return ""
	}
	return Value(value)
}

// Look words the outcome of the look that follows a call. If the look failed it is one
// line, or nothing when the call's own failure has the same code.
func Look(seen json.RawMessage, err error, callFailure *fault.Error) string {
	switch {
	case err == nil:
		return strings.TrimSuffix(Value(seen), "\n")
	case callFailure != nil && callFailure.Code == fault.CodeOf(err):
		return ""
	}
	return "! no look: " + OneLine(fault.From(err).Error())
}

// Line ends a text with a line end, unless it is empty.
func Line(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// Failure is the line that reports an error.
func Failure(err error) string { return "webhelm: " + OneLine(fault.From(err).Error()) + "\n" }

// Printable escapes the control characters with which a page's text could
// command a terminal. In JSON the escapes mean the same characters.
func Printable(text string) string {
	commands := func(char rune) bool { return unicode.IsControl(char) && char != '\n' && char != '\t' }
	if !strings.ContainsFunc(text, commands) {
		return text
	}
	var out strings.Builder
	for _, char := range strings.ReplaceAll(text, "\r\n", "\n") {
		if commands(char) {
			fmt.Fprintf(&out, `\u%04x`, char)
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}

// OneLine is Printable without line ends.
func OneLine(text string) string { return Printable(strings.ReplaceAll(text, "\n", " ")) }

// LostDaemon is the failure of a call whose daemon ended before it answered.
func LostDaemon() error {
	return fault.New(fault.DaemonUnavailable, "the daemon ended during the call, which may or may not have taken effect").
		Then("look at the page before you repeat it; the next command starts a new daemon")
}
