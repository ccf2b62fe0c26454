package page

import (
	"context"
	"errors"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/input"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

// Upload gives files, by the browser's own paths, to an input, to the button
// that opens one, or to a drop zone.
func (f Form) Upload(ctx context.Context, selector string, files []string, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+2*announceTimeout, func(ctx context.Context, a *action) error {
		var found struct {
			element
			Input string
		}
		var err error
		found.doc, err = a.find(ctx, bySelector(selector), "fileInput", args{"count": len(files)}, &found)
		if err != nil {
			return err
		}
		if found.Input != "" {
			return a.setFilesOn(ctx, element{found.doc, found.Input}, files)
		}
		if err := a.click(ctx, found.locator(), leftClick); err != nil {
			return err
		}
		chooser, err := a.awaitChooser(ctx)
		switch {
		case err != nil:
			return err
		case chooser == nil:
			return a.dropFiles(ctx, selector, found.element, files)
		case len(files) > 1 && !chooser.multiple:
			return fault.New(fault.InputRejected, "the chooser behind %s takes one file", selector).Then("pass one path")
		case chooser.node == 0:
			return fault.New(fault.Unsupported, "%s opens a picker that has no file input behind it", selector).Then("ask the person with request_human()")
		}
		return a.setFiles(ctx, found.element, chooser.channel, dom.NewSetFileInputFilesArgs(files).SetBackendNodeID(chooser.node))
	})
}

// awaitChooser returns nil if none opens.
func (a *action) awaitChooser(ctx context.Context) (chooser *fileChooser, err error) {
	err = a.tab.awaitFor(ctx, announceTimeout, func() bool {
		chooser = a.tab.effects.takeChooser()
		return chooser != nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return chooser, err
}

func (a *action) setFilesOn(ctx context.Context, field element, files []string) error {
	object, err := field.doc.objectOf(ctx, field.Held)
	if err != nil {
		return err
	}
	defer field.doc.release(object)
	return a.setFiles(ctx, field, field.doc.channel, dom.NewSetFileInputFilesArgs(files).SetObjectID(object))
}

func (a *action) setFiles(ctx context.Context, target element, channel *browser.Channel, files *dom.SetFileInputFilesArgs) error {
	a.sent = true
	err := channel.Typed().DOM.SetFileInputFiles(ctx, files)
	if refused := browser.AsCDPError(err); refused != nil && refused.Message == "Not allowed" {
		return fault.New(fault.Unsupported, "this browser keeps local files from the extension").
			Then(`turn on "Allow access to file URLs" in the extension's details at chrome://extensions`)
	}
	if err == nil {
		_, err = a.settle(ctx, target)
	}
	return err
}

func (a *action) dropFiles(ctx context.Context, selector string, zone element, files []string) error {
	to, err := a.aim(ctx, zone.locator(), args{})
	if err == nil {
		err = a.drop(ctx, selector, to, &input.DragData{Items: []input.DragDataItem{}, Files: files, DragOperationsMask: 1})
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.NotEditable, "%s was clicked, and neither opened a file chooser nor took the file as a drop", selector).
		Then("pass the file input, or the button that opens it")
}
