package keys

// ClipboardCommand is what a shortcut does with the clipboard.
type ClipboardCommand int

const (
	NoCommand ClipboardCommand = iota
	copyCommand
	CutCommand
	PasteCommand
	PasteTextCommand
)

// ClipboardCommand is what the key means on the browser's system.
func (k Key) ClipboardCommand(mac bool) ClipboardCommand {
	type chord struct {
		modifiers int
		code      string
	}
	shortcut := Control
	if mac {
		shortcut = Meta
	}
	return map[chord]ClipboardCommand{
		{shortcut, "KeyC"}: copyCommand, {Control, "Insert"}: copyCommand,
		{shortcut, "KeyX"}: CutCommand, {shift, "Delete"}: CutCommand,
		{shortcut, "KeyV"}: PasteCommand, {shift, "Insert"}: PasteCommand,
		{shortcut | shift, "KeyV"}: PasteTextCommand,
	}[chord{k.Modifiers, k.Code}]
}
