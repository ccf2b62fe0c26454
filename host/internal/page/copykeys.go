package page

import (
	"cmp"
	"context"

	"github.com/mafredri/cdp/protocol/input"
)

type clipboardCommand int

const (
	noCommand clipboardCommand = iota
	copyCommand
	cutCommand
	pasteCommand
	pasteTextCommand
)

// idleCommand is an editing command that succeeds and, with no value, changes nothing.
// Chrome runs it in place of the key's own, and so never opens the system's clipboard.
const idleCommand = "defaultParagraphSeparator"

// clipboardCommand is what the key means on the browser's system.
func (k key) clipboardCommand(mac bool) clipboardCommand {
	type chord struct {
		modifiers int
		code      string
	}
	shortcut := control
	if mac {
		shortcut = meta
	}
	return map[chord]clipboardCommand{
		{shortcut, "KeyC"}: copyCommand, {control, "Insert"}: copyCommand,
		{shortcut, "KeyX"}: cutCommand, {shift, "Delete"}: cutCommand,
		{shortcut, "KeyV"}: pasteCommand, {shift, "Insert"}: pasteCommand,
		{shortcut | shift, "KeyV"}: pasteTextCommand,
	}[chord{k.modifiers, k.code}]
}

// pressClipboardKey sends the real key, and between its press and its release does the command with the session's clipboard.
func (a *action) pressClipboardKey(ctx context.Context, at focus, pressed key, command clipboardCommand) error {
	operation, given := "copy", args{"cuts": command == cutCommand}
	if command == pasteCommand || command == pasteTextCommand {
		contents := a.tab.clipboard.read(ctx)
		if command == pasteTextCommand {
			contents = clipboardContents{"text/plain": contents["text/plain"]}
		}
		if len(contents) == 0 {
			a.change.Note = "this session's clipboard is empty; the person's is not used"
		}
		a.tab.network.noteTyped(contents["text/plain"], at.Secret, true)
		operation, given = "paste", args{"contents": contents}
	}
	if err := at.doc.call(ctx, "expectShortcut", nil, nil); err != nil {
		return err
	}
	events := pressed.events(false)
	events[0].(*input.DispatchKeyEventArgs).SetCommands([]string{idleCommand})
	err := a.input(ctx, events[0])
	if !a.sent {
		return err
	}
	if err == nil {
		var copied clipboardContents
		if err = ignoreGone(a.callAfterInput(ctx, at.doc, operation, given, &copied)); copied != nil {
			a.tab.clipboard.write(copied)
		}
	}
	if err = cmp.Or(err, a.dispatch(ctx, events[1])); err != nil { // the key is let go even if the call has ended
		return err
	}
	_, err = a.settle(ctx, element{doc: at.doc})
	return err
}
