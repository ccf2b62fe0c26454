package write

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/webhelm/webhelm/host/internal/redact"
)

// bodyName is the field that stands for a body which has none of its own.
const bodyName = "(body)"

// Field is one named value of a request's address or body.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Typed marks a value that the agent typed or chose.
	Typed bool `json:"typed,omitempty"`
}

// fields decodes the address and the body. It goes by the body's look, since pages often name the wrong content type.
func (r Request) fields() []Field {
	_, _, query := r.address()
	var fields []Field
	if r.Method != Message { // a socket's address was sent when it opened
		fields = formFields(query)
	}
	mediaType, params, _ := mime.ParseMediaType(r.Headers.Get("Content-Type")) // then it has no type
	value, isJSON := r.jsonBody()
	switch {
	case r.Body == "" && !r.Partial:
		return fields
	case params["boundary"] != "":
		return append(fields, multipartFields(r.Body, params["boundary"])...)
	case isJSON:
		return appendJSON(fields, "", value)
	case r.Body == "" || !utf8.ValidString(r.Body):
		return append(fields, Field{Name: bodyName, Value: "(not text)"})
	case strings.Contains(r.Body, "=") && (mediaType == "application/x-www-form-urlencoded" || !strings.ContainsAny(r.Body, " <{")):
		return append(fields, formFields(r.Body)...)
	}
	return append(fields, Field{Name: bodyName, Value: r.Body})
}

// jsonBody returns an object or a list. Socket.IO puts a number before it.
func (r Request) jsonBody() (value any, ok bool) {
	text := strings.TrimSpace(r.Body)
	if r.Method == Message {
		text = strings.TrimLeft(text, "0123456789")
	}
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil
}

// formFields keeps the order, which url.ParseQuery loses.
func formFields(text string) (fields []Field) {
	for pair := range strings.FieldsFuncSeq(text, func(char rune) bool { return char == '&' || char == '\n' || char == '\r' }) {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, Field{Name: redact.Unescape(name), Value: redact.Unescape(value)})
	}
	return fields
}

func multipartFields(body, boundary string) (fields []Field) {
	parts := multipart.NewReader(strings.NewReader(body), boundary)
	for {
		part, err := parts.NextPart()
		if err != nil {
			return fields
		}
		value, _ := io.ReadAll(part) // a body that was cut gives what it has
		if part.FileName() != "" {
			value = []byte("the file " + part.FileName())
		}
		fields = append(fields, Field{Name: part.FormName(), Value: strings.ToValidUTF8(string(value), "")})
	}
}

// appendJSON adds each leaf under its path, as in "items.0.name".
func appendJSON(fields []Field, name string, value any) []Field {
	inner := func(key string) string { return strings.TrimPrefix(name+"."+key, ".") }
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = appendJSON(fields, inner(key), value[key])
		}
		if len(value) > 0 {
			return fields
		}
	case []any:
		for i, item := range value {
			fields = appendJSON(fields, inner(strconv.Itoa(i)), item)
		}
		if len(value) > 0 {
			return fields
		}
	case nil:
	default:
		return append(fields, Field{Name: name, Value: fmt.Sprint(value)})
	}
	return append(fields, Field{Name: name})
}
