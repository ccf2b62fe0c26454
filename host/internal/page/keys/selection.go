package keys

// Selection is what a key selects, in the words of the DOM's Selection.modify. The zero value is everything.
type Selection struct {
	Direction   string `json:"direction"`
	Granularity string `json:"granularity"`
}

// SelectsAll reports whether the key does that outside macOS.
func (k Key) SelectsAll() bool { return k.Modifiers == Control && k.Code == "KeyA" }

// Selection reports what the key selects outside macOS, where the focus is in a text field or is not, and in one of a single line or not.
func (k Key) Selection(inField, inLine bool) (Selection, bool) {
	if k.SelectsAll() {
		return Selection{}, true
	}
	selection, selects := map[int]map[string]Selection{
		shift: {
			"ArrowLeft": {"left", "character"}, "ArrowRight": {"right", "character"}, "ArrowUp": {"backward", "line"}, "ArrowDown": {"forward", "line"},
			"Home": {"backward", "lineboundary"}, "End": {"forward", "lineboundary"},
		},
		shift | Control: {
			"ArrowLeft": {"left", "word"}, "ArrowRight": {"right", "word"}, "Home": {"backward", "documentboundary"}, "End": {"forward", "documentboundary"},
		},
	}[k.Modifiers][k.Code]
	// Elsewhere these keys choose options and turn numbers.
	return selection, selects && inField && (!inLine || selection.Granularity != "line")
}
