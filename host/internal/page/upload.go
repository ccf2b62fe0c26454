package page

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

type fileChooser struct {
	channel  *browser.Channel
	node     int
	multiple bool
}

// Upload gives files, by the browser's own paths, to an input, to the button
// that opens one, or to a drop zone.
func (t *Tab) Upload(ctx context.Context, selector string, files []string, timeout time.Duration) (Change, error) {
	return t.actFor(ctx, timeout, timeout+2*announceTimeout, func(ctx context.Context, a *action) error {
		var found struct {
			element
			Input string
		}
		if err := a.retry(ctx, timeout, func() (err error) {
			found.doc, err = a.onElement(ctx, selector, "fileInput", args{"count": len(files)}, &found)
			return err
		}); err != nil {
			return err
		}
		if found.Input != "" {
			return a.setFilesOn(ctx, element{found.doc, found.Input}, files)
		}
		if err := a.click(ctx, found.selector(), leftClick); err != nil {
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
		return a.setFiles(ctx, found.element, chooser.channel, map[string]any{"backendNodeId": chooser.node, "files": files})
	})
}

// awaitChooser returns nil if none opens.
func (a *action) awaitChooser(ctx context.Context) (chooser *fileChooser, err error) {
	patience, cancel := context.WithTimeout(ctx, announceTimeout)
	defer cancel()
	err = a.await(patience, func() bool {
		chooser, a.after.chooser = a.after.chooser, nil
		return chooser != nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return chooser, err
}

func (a *action) setFilesOn(ctx context.Context, input element, files []string) error {
	var object evaluation
	if err := input.doc.channel.Call(ctx, "Runtime.callFunctionOn", input.doc.invocation("element", argument{Value: input.Held}), &object); err != nil {
		return a.noticeGone(input.doc, err)
	}
	defer input.doc.channel.SendNamed("Runtime.releaseObject", map[string]string{"objectId": object.Result.ObjectID})
	return a.setFiles(ctx, input, input.doc.channel, map[string]any{"objectId": object.Result.ObjectID, "files": files})
}

func (a *action) setFiles(ctx context.Context, target element, channel *browser.Channel, params map[string]any) error {
	a.update(func() { a.after.sent = true })
	err := channel.Call(ctx, "DOM.setFileInputFiles", params, nil)
	if refusal := browser.AsCDPError(err); refusal != nil && refusal.Message == "Not allowed" {
		return fault.New(fault.Unsupported, "this browser keeps local files from the extension").
			Then(`turn on "Allow access to file URLs" in the extension's details at chrome://extensions`)
	}
	if err == nil {
		_, err = a.settle(ctx, target)
	}
	return err
}

func (a *action) dropFiles(ctx context.Context, selector string, zone element, files []string) error {
	to, err := a.aim(ctx, zone.selector(), args{})
	if err == nil {
		data, _ := json.Marshal(map[string]any{"items": []any{}, "files": files, "dragOperationsMask": 1}) // strings and numbers
		err = a.drop(ctx, selector, to, data)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.NotEditable, "%s was clicked, and neither opened a file chooser nor took the file as a drop", selector).
		Then("pass the file input, or the button that opens it")
}
