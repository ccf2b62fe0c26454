package workspace

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// checkClipboard refuses the raw keys that Chrome answers with the system's clipboard, which is the person's.
func checkClipboard(method string, given params) error {
	if method != "Input.dispatchKeyEvent" || given.text("type") == "keyUp" {
		return nil
	}
	var commands []string
	var keyCode, modifiers float64
	// Chrome refuses any other type.
	_ = json.Unmarshal(given["commands"], &commands)
	_ = json.Unmarshal(given["windowsVirtualKeyCode"], &keyCode)
	_ = json.Unmarshal(given["modifiers"], &modifiers)
	if isClipboardChord(int(keyCode), int(modifiers)) || slices.ContainsFunc(commands, isClipboardCommand) ||
		slices.Contains([]string{"Copy", "Cut", "Paste"}, given.text("key")) {
		return fault.New(fault.NotAllowed, "this key would use the person's clipboard").
			Then("use press_key(), which has the session's own, or insert the text with Input.insertText")
	}
	return nil
}

func isClipboardChord(keyCode, modifiers int) bool {
	const control, shift, insertKey, deleteKey = 2, 8, 45, 46
	switch modifiers & 0xf {
	case control:
		return slices.Contains([]int{'C', 'X', 'V', insertKey}, keyCode)
	case shift:
		return keyCode == insertKey || keyCode == deleteKey
	case control | shift:
		return keyCode == 'V'
	}
	return false
}

func isClipboardCommand(command string) bool {
	command = strings.ToLower(command)
	return strings.HasPrefix(command, "copy") || strings.HasPrefix(command, "cut") || strings.HasPrefix(command, "paste")
}
