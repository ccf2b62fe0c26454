package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// printJSON prints value indented.
func printJSON(value any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(os.Stdout, printable(out.String()))
	return err
}

// printValue prints a helper's or a script's result: a string as it is, null
// not at all, and anything else as JSON.
func printValue(value json.RawMessage) error {
	text := string(value)
	if text == "" || text == "null" {
		return nil
	}
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
	}
	_, err := io.WriteString(guarded(os.Stdout), strings.TrimSuffix(text, "\n")+"\n")
	return err
}

// printable escapes the control characters with which a page's text could
// command a terminal. In JSON the escapes mean the same characters.
func printable(text string) string {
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

func oneLine(text string) string {
	return printable(strings.ReplaceAll(text, "\n", " "))
}

// guarded passes bytes to a pipe or a file as they are, and to a terminal as printable text.
func guarded(file *os.File) io.Writer {
	if isTerminal(file) {
		return terminal{file}
	}
	return file
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

type terminal struct{ file *os.File }

func (t terminal) Write(text []byte) (int, error) {
	_, err := t.file.WriteString(printable(string(text)))
	return len(text), err
}
