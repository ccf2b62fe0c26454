// Package textfile reads text as people's editors and shells save it.
package textfile

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/webhelm/webhelm/host/fault"
)

// MaxBytes bounds a script, config or pipeline file.
const MaxBytes = 16 << 20

// Read returns the text of a file, or of standard input for "-".
func Read(path string) (string, error) {
	if path == "-" {
		return ReadFrom("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer file.Close()
	return ReadFrom(path, file)
}

// ReadFrom returns the text of a stream. Name is used in errors.
func ReadFrom(name string, source io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return "", unreadable(name, err)
	}
	if len(data) > MaxBytes {
		return "", fault.New(fault.TooLarge, "%s is over %d MiB", name, MaxBytes>>20).
			Then("keep large data in a file of its own")
	}
	return Decode(name, data)
}

func unreadable(name string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	return fault.New(fault.FileError, "cannot read %s: %v", name, err).Then("check the path")
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into text with \n line
// ends. Name is used in errors.
func Decode(name string, data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", unreadable(name, err)
	}
	text := strings.TrimLeft(string(decoded), "\ufeff") // some tools add a second mark
	text = strings.TrimSuffix(text, "\x1a")             // the end mark that `copy /a` appends
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if at := strings.IndexByte(text, 0); at >= 0 {
		line, column := Position(text, at)
		return "", fault.New(fault.InvalidArgument, "%s has a zero byte at line %d, column %d, as UTF-16 without a byte order mark does", name, line, column).
			Then("save it as UTF-8")
	}
	if !utf8.ValidString(text) {
		line, column := Position(text, firstInvalid(text))
		return "", fault.New(fault.InvalidArgument, "%s is not UTF-8 at line %d, column %d", name, line, column).
			Then("save it as UTF-8")
	}
	return text, nil
}

func firstInvalid(text string) int {
	for offset, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[offset:], "\ufffd") {
			return offset
		}
	}
	return len(text)
}

// Position returns the line and column, from 1, of a byte offset.
func Position(text string, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(lastLine) + 1
}

// JSON checks that text is one JSON value and returns it. A syntax error
// gives its line and column.
func JSON(name, text string) (json.RawMessage, error) {
	if strings.TrimSpace(text) == "" {
		return nil, fault.New(fault.InvalidArgument, "%s is empty", name).Then("give a JSON value")
	}
	var value json.RawMessage
	err := json.Unmarshal([]byte(text), &value)
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		line, column := Position(text, int(syntax.Offset)-1)
		return nil, fault.New(fault.InvalidArgument, "%s is not JSON at line %d, column %d: %v", name, line, column, err).
			Then("correct it there; JSON has straight double quotes, and no comments or trailing commas")
	}
	return value, err
}

// ReadJSON is Read followed by JSON.
func ReadJSON(path string) (json.RawMessage, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "standard input"
	}
	return JSON(path, text)
}
