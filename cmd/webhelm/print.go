package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/printing"
)

// printJSON prints value indented.
func printJSON(value any) error {
	encoded, err := plainjson.Marshal(value)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, encoded, "", "  "); err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, printing.Printable(out.String()+"\n"))
	return err
}

func printText(text string) error {
	_, err := io.WriteString(guarded(os.Stdout), text)
	return err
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
	_, err := t.file.WriteString(printing.Printable(string(text)))
	return len(text), err
}
