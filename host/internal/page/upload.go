package page

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed folder.bundle.js
var folderBundle string

// Files are what is to be uploaded.
type Files struct {
	// Paths are the browser's own for each file, and Names what the page should call them.
	Paths, Names []string
	// Folder, if set, holds the files. Relative are their paths from its parent, as the page gets them.
	Folder   string
	Relative []string
}

// upload is an action that gives files to a page.
type upload struct {
	*action
	selector string
	files    Files
}

// Upload gives files to an input, to the button that opens one, or to a drop zone, and confirms that they arrived.
func (f Form) Upload(ctx context.Context, selector string, files Files, timeout time.Duration) (Change, error) {
	return f.tab.actFor(ctx, timeout, timeout+2*announceTimeout+confirmTimeout, func(ctx context.Context, a *action) (err error) {
		u := upload{a, selector, files}
		var found struct {
			element
			Input string
		}
		found.doc, err = a.find(ctx, bySelector(selector), "fileInput", nil, &found)
		if err != nil {
			return err
		}
		if found.Input != "" {
			return u.giveHeld(ctx, element{found.doc, found.Input})
		}
		if err := a.click(ctx, found.locator(), leftClick); err != nil {
			return err
		}
		chooser, err := u.awaitChooser(ctx)
		switch {
		case err != nil:
			return err
		case chooser == nil:
			return u.drop(ctx, found.element)
		case chooser.node == 0:
			return fault.New(fault.Unsupported, "%s opens a picker that has no file input behind it", selector).Then("ask the person with request_human()")
		}
		return u.giveChosen(ctx, chooser)
	})
}

// awaitChooser returns nil if none opens.
func (u upload) awaitChooser(ctx context.Context) (chooser *fileChooser, err error) {
	err = u.tab.awaitFor(ctx, announceTimeout, func() bool {
		chooser = u.tab.effects.takeChooser()
		return chooser != nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return chooser, err
}

func (u upload) giveHeld(ctx context.Context, field element) error {
	object, err := field.doc.objectOf(ctx, field.Held)
	if err != nil {
		return err
	}
	defer field.doc.release(object)
	return u.give(ctx, field.doc, object)
}

func (u upload) giveChosen(ctx context.Context, chooser *fileChooser) error {
	doc := u.tab.frames.document(chooser.frameID)
	if doc == nil {
		return errDocumentGone
	}
	if err := doc.install(ctx); err != nil {
		return err
	}
	group := newObjectGroup()
	defer doc.channel.Send(runtime.NewReleaseObjectGroupArgs(group))
	objects, err := doc.resolve(ctx, []dom.BackendNodeID{chooser.node}, group)
	if err != nil {
		return err
	}
	if objects[0] == nil {
		return fault.New(fault.InputRejected, "the page dropped the chooser that %s opened", u.selector).Then("try again")
	}
	return u.give(ctx, doc, *objects[0])
}

// give sets the files of an input, which is an object of the isolated world.
func (u upload) give(ctx context.Context, doc *document, field runtime.RemoteObjectID) error {
	var takes struct {
		Name             string
		Multiple, Folder bool
	}
	var watching runtime.CallFunctionOnReply
	err := doc.channel.Send(doc.invocation("watchFiles", runtime.CallArgument{ObjectID: &field}).SetReturnByValue(true)).Wait(ctx, &watching)
	if err == nil {
		err = cmp.Or(scriptFailure(watching.ExceptionDetails), json.Unmarshal(watching.Result.Value, &takes))
	}
	switch isFolder := u.files.Folder != ""; {
	case err != nil:
		return doc.explain(ctx, err)
	case isFolder && !takes.Folder:
		return fault.New(fault.FileError, "%s takes files, not a folder", takes.Name).Then("pass the paths of the files in it")
	case takes.Folder && !isFolder:
		return fault.New(fault.InputRejected, "%s takes a folder", takes.Name).Then("pass the folder's path")
	case len(u.files.Paths) > 1 && !isFolder && !takes.Multiple:
		return fault.New(fault.InputRejected, "%s takes one file", takes.Name).Then("pass one path")
	case isFolder:
		err = u.setFolder(ctx, doc, field)
	default:
		err = u.setFiles(ctx, doc, field)
	}
	if err != nil {
		return err
	}
	err = retry(ctx, confirmTimeout, func() error {
		return ignoreGone(u.callAfterInput(ctx, doc, "expectFiles", args{"names": u.files.Names}, nil))
	})
	if err == nil {
		_, err = u.settle(ctx, element{doc: doc})
	}
	return err
}

func (u upload) setFiles(ctx context.Context, doc *document, field runtime.RemoteObjectID) error {
	if err := u.checkpoint(ctx); err != nil {
		return err
	}
	u.sent = true
	err := doc.channel.Typed().DOM.SetFileInputFiles(ctx, dom.NewSetFileInputFilesArgs(u.files.Paths).SetObjectID(field))
	if refused := browser.AsCDPError(err); refused != nil && refused.Message == "Not allowed" {
		return fault.New(fault.Unsupported, "this browser keeps local files from the extension").
			Then(`turn on "Allow access to file URLs" in the extension's details at chrome://extensions`)
	}
	return err
}

// setFolder loads the files into an input of its own, and has shims/folder.js move them over.
func (u upload) setFolder(ctx context.Context, doc *document, field runtime.RemoteObjectID) error {
	client, group := doc.channel.Typed(), newObjectGroup()
	defer doc.channel.Send(runtime.NewReleaseObjectGroupArgs(group))
	node, err := client.DOM.DescribeNode(ctx, dom.NewDescribeNodeArgs().SetObjectID(field))
	if err != nil {
		return err
	}
	inPage, err := client.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(node.Node.BackendNodeID).SetObjectGroup(group))
	if err != nil {
		return err
	}
	on := func(function string) *runtime.CallFunctionOnArgs {
		return runtime.NewCallFunctionOnArgs(function).SetObjectID(orZero(inPage.Object.ObjectID))
	}
	carrier, err := client.Runtime.CallFunctionOn(ctx, on(`() => Object.assign(document.createElement('input'), {type: 'file', multiple: true})`))
	if err == nil {
		err = u.setFiles(ctx, doc, orZero(carrier.Result.ObjectID))
	}
	if err != nil {
		return err
	}
	deliver := on(fmt.Sprintf("function(carrier, paths){(%s)()(this, carrier, paths)}", folderBundle))
	delivered, err := client.Runtime.CallFunctionOn(ctx, deliver.SetArguments([]runtime.CallArgument{{ObjectID: carrier.Result.ObjectID}, byValue(u.files.Relative)}))
	if err != nil {
		return err
	}
	return scriptFailure(delivered.ExceptionDetails)
}

func (u upload) drop(ctx context.Context, zone element) error {
	paths := u.files.Paths
	if u.files.Folder != "" {
		paths = []string{u.files.Folder}
	}
	to, err := u.aim(ctx, zone.locator(), args{})
	var dropped pointerReport
	if err == nil {
		dropped, err = dropData(ctx, u.action, to, &input.DragData{Items: []input.DragDataItem{}, Files: paths, DragOperationsMask: 1})
	}
	switch {
	case ctx.Err() != nil:
		return err
	case err != nil || !dropped.Dropped:
		return fault.New(fault.NotEditable, "%s was clicked, and neither opened a file chooser nor took the file as a drop", u.selector).
			Then("pass the file input, or the button that opens it")
	case !dropped.replaced && dropped.DroppedFiles != len(paths):
		return fault.New(fault.InputRejected, "%d of %d dropped file(s) reached the page", dropped.DroppedFiles, len(paths)).Then("check that the browser can read them")
	}
	return nil
}
