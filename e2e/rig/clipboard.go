package rig

// Copy puts text in the display's "clipboard" or "primary" selection, as another program of the person's would.
func (h *Home) Copy(selection, text string) {
	h.T.Helper()
	// With -quiet, xclip stays in the foreground while it owns the selection.
	h.launch("sh", "-c", `file=$(mktemp) && printf %s "$2" >"$file" && exec <"$file" && rm "$file" && exec xclip -quiet -selection "$1"`, "sh", selection, text)
	Eventually(h.T, "xclip owns the selection", func() bool { return h.Copied(selection) == text })
}

// Copied returns what the person would paste from one of the display's selections.
func (h *Home) Copied(selection string) string {
	return h.onDisplay("xclip", "-o", "-selection", selection).Stdout
}
