package act

import (
	"cmp"
	"context"

	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// idleCommand is an editing command that succeeds and, with no value, changes nothing.
// Chrome runs it in place of the key's own, and so never opens the system's clipboard.
const idleCommand = "defaultParagraphSeparator"

type copyArgs struct {
	Cuts bool `json:"cuts"`
}

type pasteArgs struct {
	Contents shim.Contents `json:"contents"`
}

var (
	expectShortcut = world.Define[none, none]("expectShortcut")
	copySelection  = world.Define[copyArgs, *shim.Contents]("copy")
	paste          = world.Define[pasteArgs, none]("paste")
	selectText     = world.Define[keys.Selection, none]("selectText")
)

// pressClipboardKey does the command with the session's clipboard.
func (a *action) pressClipboardKey(ctx context.Context, at focus, pressed keys.Key, command keys.ClipboardCommand) error {
	perform := func() error {
		copied, err := copySelection.AfterInput(ctx, at.doc, copyArgs{command == keys.CutCommand})
		if copied != nil {
			a.tab.Shims.Clipboard.Write(*copied)
		}
		return err
	}
	if command == keys.PasteCommand || command == keys.PasteTextCommand {
		contents := a.tab.Shims.Clipboard.Read(ctx)
		if command == keys.PasteTextCommand {
			contents = shim.Contents{"text/plain": contents["text/plain"]}
		}
		if len(contents) == 0 {
			a.change.Note = "this session's clipboard is empty; the person's is not used"
		}
		a.tab.Typing.Note(contents["text/plain"], at.Secret, true)
		perform = func() error { return errorOf(paste.AfterInput(ctx, at.doc, pasteArgs{contents})) }
	}
	return a.pressInPlaceOfChrome(ctx, at, pressed, perform)
}

// pressSelectingKey selects by script. On Linux, what a key selects replaces the person's primary selection.
func (a *action) pressSelectingKey(ctx context.Context, at focus, pressed keys.Key, selection keys.Selection) error {
	return a.pressInPlaceOfChrome(ctx, at, pressed, func() error { return errorOf(selectText.AfterInput(ctx, at.doc, selection)) })
}

// pressInPlaceOfChrome sends the real key, and between its press and its release has perform do what Chrome would.
func (a *action) pressInPlaceOfChrome(ctx context.Context, at focus, pressed keys.Key, perform func() error) error {
	if _, err := expectShortcut.Call(ctx, at.doc, none{}); err != nil {
		return err
	}
	events := pressed.Events(false)
	events[0].(*input.DispatchKeyEventArgs).SetCommands([]string{idleCommand})
	err := a.input(ctx, events[0])
	if !a.sent {
		return err
	}
	if err == nil {
		err = world.IgnoreGone(perform())
	}
	if err = cmp.Or(err, a.dispatch(ctx, events[1])); err != nil { // the key is let go even if the call has ended
		return err
	}
	_, err = a.flushIn(ctx, at.doc)
	return err
}
