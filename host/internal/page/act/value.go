package act

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// maxValueDepth keeps a result inside the nesting that Chrome can encode.
const maxValueDepth = 64

// maxValueBytes also bounds a value whose shared parts multiply when written out.
const maxValueBytes = 48 << 20

// Value is a JavaScript value as JSON. JSON has no NaN or infinities, so they
// are strings there, and bare words in the form that Python reads.
type Value struct {
	strict, python []byte
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.strict, nil }

// PythonJSON returns the value as Python's json module extends JSON.
func (v Value) PythonJSON() []byte { return v.python }

// Rewrite returns the value with a change made to both forms of its JSON.
func (v Value) Rewrite(change func([]byte) []byte) Value {
	return Value{change(v.strict), change(v.python)}
}

// deepValue is a node of CDP's deep serialization. Of an object that occurs more than once, only the first has a Value.
type deepValue = runtime.DeepSerializedValue

type valueWriter struct {
	out       bytes.Buffer
	bareWords bool
	sawWord   bool
	shared    map[int]json.RawMessage
	open      map[int]bool
	// misfit is the first part that was not as the protocol describes it.
	misfit error
}

func valueOf(root deepValue) (Value, error) {
	write := func(bareWords bool) (*valueWriter, error) {
		w := &valueWriter{bareWords: bareWords, shared: map[int]json.RawMessage{}, open: map[int]bool{}}
		err := w.write(root, 0)
		return w, cmp.Or(err, w.misfit, w.checkSize(0))
	}
	strict, err := write(false)
	python := strict
	if err == nil && strict.sawWord {
		python, err = write(true)
	}
	return Value{strict.out.Bytes(), python.out.Bytes()}, err
}

// decode reads a part of the value.
func decode[T any](w *valueWriter, part json.RawMessage) (value T) {
	if part != nil && w.misfit == nil {
		w.misfit = json.Unmarshal(part, &value)
	}
	return value
}

func (w *valueWriter) checkSize(depth int) error {
	if w.out.Len() > maxValueBytes || depth >= maxValueDepth {
		return fault.New(fault.TooLarge, "the result is over %d MiB, or nested %d deep", maxValueBytes>>20, maxValueDepth).Then("return only the part that you need")
	}
	return nil
}

func (w *valueWriter) write(node deepValue, depth int) error {
	if err := w.checkSize(depth); err != nil {
		return err
	}
	if shared := browser.OrZero(node.WeakLocalObjectReference); shared != 0 {
		if w.open[shared] {
			w.out.WriteString(`"[circular]"`)
			return nil
		}
		if node.Value == nil {
			node.Value = w.shared[shared]
		}
		w.shared[shared], w.open[shared] = node.Value, true
		defer delete(w.open, shared)
	}
	switch node.Type {
	case "string", "boolean", "date":
		w.out.Write(node.Value)
	case "bigint":
		w.out.WriteString(decode[string](w, node.Value))
	case "number":
		w.writeNumber(node.Value)
	case "array", "set", "nodelist", "htmlcollection":
		return w.writeList(decode[[]deepValue](w, node.Value), depth)
	case "object", "map":
		return w.writeEntries(decode[[][2]json.RawMessage](w, node.Value), depth)
	case "node":
		w.writeString("<" + decode[struct{ LocalName string }](w, node.Value).LocalName + ">")
	case "regexp":
		pattern := decode[struct{ Pattern, Flags string }](w, node.Value)
		w.writeString("/" + pattern.Pattern + "/" + pattern.Flags)
	case "", "undefined", "null":
		w.out.WriteString("null")
	default:
		w.writeString("[" + node.Type + "]")
	}
	return nil
}

func (w *valueWriter) writeString(text string) {
	encoded, _ := json.Marshal(text) // a string always encodes
	w.out.Write(encoded)
}

func (w *valueWriter) writeNumber(number json.RawMessage) {
	word, _ := strconv.Unquote(string(number)) // "" for an ordinary number
	switch {
	case word == "-0":
		w.out.WriteString("-0.0")
	case word != "" && w.bareWords:
		w.out.WriteString(word)
	default:
		w.sawWord = w.sawWord || word != ""
		w.out.Write(number)
	}
}

func (w *valueWriter) writeList(items []deepValue, depth int) error {
	w.out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			w.out.WriteByte(',')
		}
		if err := w.write(item, depth+1); err != nil {
			return err
		}
	}
	return w.out.WriteByte(']')
}

// writeEntries leaves out what JSON.stringify does: undefined and functions.
func (w *valueWriter) writeEntries(entries [][2]json.RawMessage, depth int) error {
	w.out.WriteByte('{')
	start := w.out.Len()
	for _, entry := range entries {
		value := decode[deepValue](w, entry[1])
		if value.Type == "undefined" || value.Type == "function" {
			continue
		}
		if w.out.Len() > start {
			w.out.WriteByte(',')
		}
		if bytes.HasPrefix(entry[0], []byte(`"`)) {
			w.out.Write(entry[0])
		} else { // a Map's key of another type
			w.writeString(string(bytes.Trim(decode[deepValue](w, entry[0]).Value, `"`)))
		}
		w.out.WriteByte(':')
		if err := w.write(value, depth+1); err != nil {
			return err
		}
	}
	return w.out.WriteByte('}')
}
