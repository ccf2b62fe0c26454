package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/internal/plainjson"
)

type patterns struct{ secretName, pagingToken, wordStart, jsonString, jsonColon, formField, multipartField, xmlField *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		secretName: regexp.MustCompile(`passw|passphrase|passcode|credential|authorization|csrf|xsrf|token$|secret($|[^a])|` +
			`(api|private|access|auth|session)_?key|session_?id|(card|cc)_?num(ber)?|(security|verification|one_?time|mfa|2fa)_?code|(^|_)(pwd|pass|pw|pin|t?otp|cv[vc]|csc|jwt|auth|cookie)\d*$`),
		pagingToken:    regexp.MustCompile(`(page|next|continuation|sync)_?token$`),
		wordStart:      regexp.MustCompile(`([a-z])([A-Z])|[^A-Za-z0-9]+`),
		jsonString:     regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`),
		jsonColon:      regexp.MustCompile(`^\s*:\s*`),
		formField:      regexp.MustCompile(`(?m)(?:^|[?&])([\w.%$:\[\]-]+)=([^&\r\n]*)`),
		multipartField: regexp.MustCompile(`(?s); name="([^"\r\n]*)"[^\r\n]*\r\n(?:[^\r\n]+\r\n)*\r\n(.*?)\r\n--`),
		xmlField:       regexp.MustCompile(`<([\w:.-]+)[^<>]*>([^<>]+)</`),
	}
})

func isSecretName(name string) bool {
	words := strings.Trim(strings.ToLower(compiled().wordStart.ReplaceAllString(name, "${1}_${2}")), "_")
	return compiled().secretName.MatchString(words) && !compiled().pagingToken.MatchString(words)
}

// Body hides the passwords, and the values of fields that are named like credentials, in a form,
// JSON, multipart or XML body, or in an address. All else stays as it was written.
func (p Passwords) Body(text string) string {
	return scrubber{passwords: p, blotter: p.Blotter()}.text(text)
}

// Field is Body for one decoded value, which is fit to be stored.
func (p Passwords) Field(name, value string) string {
	if (scrubber{passwords: p}).hides(name, value) || HoldsKey(value) && !strings.Contains(value, "://") {
		return Mark
	}
	return pathTokens(p.Body(value))
}

// Refusal is Body for a failed request's answer, where a sentence under "password" says what was wrong with it.
func (p Passwords) Refusal(text string) string {
	return scrubber{passwords: p, blotter: p.Blotter(), keepsSentences: true}.text(text)
}

type scrubber struct {
	passwords      Passwords
	blotter        Blotter
	keepsSentences bool
}

// text goes by the look of a body, since pages often send one under the wrong content type.
func (s scrubber) text(text string) string {
	if strings.Contains(text, `"`) {
		text = s.fields(compiled().multipartField, text, false)
		text = s.json(text)
	}
	if strings.Contains(text, "</") {
		text = s.fields(compiled().xmlField, text, false)
	} else if strings.Contains(text, "=") && !json.Valid([]byte(text)) {
		text = s.fields(compiled().formField, text, true)
	}
	return Addresses(s.blotter.Blot(text))
}

func (s scrubber) hides(name, value string) bool {
	if value == "" {
		return false
	}
	return slices.Contains(s.passwords, value) || isSecretName(name) && (!s.keepsSentences || !strings.Contains(value, " "))
}

// fields scrubs each match of a pattern whose two groups are a name and a value.
func (s scrubber) fields(pattern *regexp.Regexp, text string, encoded bool) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		name, written := text[at[2]:at[3]], text[at[4]:at[5]]
		value := written
		if encoded {
			name, value = Unescape(name), Unescape(written)
		}
		if s.hides(name, value) {
			written = Mark
		} else if encoded && value != written && s.text(value) != value { // JSON or an address inside a field
			written = strings.ReplaceAll(url.QueryEscape(s.text(value)), "%2A", "*")
		}
		out.WriteString(text[done:at[4]] + written)
		done = at[5]
	}
	return out.String() + text[done:]
}

// Unescape decodes a part of an address or a form. One that is malformed stays as it is.
func Unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// json goes from string to string, so it also reads JSON that is one value a line, or lies in other text.
func (s scrubber) json(text string) string {
	var out strings.Builder
	for {
		at := compiled().jsonString.FindStringIndex(text)
		if at == nil {
			return out.String() + text
		}
		literal := text[at[0]:at[1]]
		out.WriteString(text[:at[0]])
		text = text[at[1]:]
		var content string
		_ = json.Unmarshal([]byte(literal), &content) // other quoted text stays as it is
		colon := compiled().jsonColon.FindString(text)
		if colon == "" {
			out.WriteString(s.jsonString(literal, content))
			continue
		}
		out.WriteString(literal + colon)
		text = text[len(colon):]
		if length := s.secretLength(content, text); length > 0 {
			out.WriteString(`"` + Mark + `"`)
			text = text[length:]
		}
	}
}

// secretLength is the length of the JSON value that begins text, if it is to be hidden, and otherwise 0.
func (s scrubber) secretLength(name, text string) int {
	isNumber := text != "" && text[0] >= '0' && text[0] <= '9'
	var value json.RawMessage
	if !isNumber && !isSecretName(name) || json.NewDecoder(strings.NewReader(text)).Decode(&value) != nil {
		return 0
	}
	if slices.Contains([]string{"null", "true", "false", `""`}, string(value)) || !s.hides(name, string(value)) {
		return 0
	}
	return len(value)
}

func (s scrubber) jsonString(literal, content string) string {
	scrubbed := Mark
	if !s.hides("", content) {
		scrubbed = s.text(content)
	}
	if scrubbed == content {
		return literal
	}
	encoded, _ := plainjson.Marshal(scrubbed) // a string always encodes
	return string(encoded)
}
