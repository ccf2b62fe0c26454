package act

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed folder.bundle.js
var folderBundle string

// Files are what is to be uploaded.
type Files struct {
	// Paths are the browser's own for each file, and Names what the page should call them.
	Paths, Names []string
	// Folder, if set, contains the files. Relative are their paths from its parent, as the page gets them.
	Folder   string
	Relative []string
}

type foundInput struct {
	// Input is missing if the element has to be clicked.
	Input world.HandleID `json:",omitzero"`
}

type inputTraits struct {
	Name             string
	Multiple, Folder bool
}

type arrival struct {
	Note string `json:",omitzero"`
}

type namesArgs struct {
	Names []string `json:"names"`
}

var (
	fileInput   = world.DefineOnElement[none, foundInput]("fileInput", world.OnField)
	watchFiles  = world.DefineOnNodes[none, inputTraits]("watchFiles")
	expectFiles = world.Define[namesArgs, arrival]("expectFiles")
)

// upload is an action that gives files to a page.
type upload struct {
	*action
	selector string
	files    Files
}

// Upload gives files to an input, to the button that opens one, or to a drop zone, and confirms that they arrived.
func Upload(ctx context.Context, t *page.Tab, selector string, files Files, timeout time.Duration) (Change, error) {
	return actFor(ctx, t, timeout, timeout+2*tab.AnnounceTimeout+confirmTimeout, func(ctx context.Context, a *action) (err error) {
		u := upload{a, selector, files}
		found, control, err := waitAndCall(ctx, a, fileInput, t.Docs.Selector(selector), none{})
		if err != nil {
			return err
		}
		if found.Input != 0 {
			node, err := control.Doc.Handle(found.Input).Node(ctx)
			if err != nil {
				return err
			}
			return u.give(ctx, control.Doc, node)
		}
		if err := a.click(ctx, control, leftClick); err != nil {
			return err
		}
		chooser, err := u.awaitChooser(ctx)
		switch {
		case err != nil:
			return err
		case chooser == nil:
			return u.drop(ctx, control)
		case chooser.Node == 0:
			return fault.New(fault.Unsupported, "%s opens a picker that has no file input behind it", selector).Then("ask the person with request_human()")
		}
		return u.give(ctx, t.Docs.Of(chooser.FrameID), chooser.Node)
	})
}

// awaitChooser returns nil if none opens.
func (u upload) awaitChooser(ctx context.Context) (chooser *tab.FileChooser, err error) {
	err = u.tab.AwaitFor(ctx, tab.AnnounceTimeout, func() bool {
		chooser = u.tab.Effects.TakeChooser()
		return chooser != nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return chooser, err
}

// give sets the files of an input.
func (u upload) give(ctx context.Context, doc *world.Document, node dom.BackendNodeID) error {
	if doc == nil {
		return tab.ErrDocumentGone
	}
	objects, release, err := doc.Resolve(ctx, []dom.BackendNodeID{node})
	if err != nil {
		return err
	}
	defer release()
	field := objects[0]
	if field == "" {
		return fault.New(fault.InputRejected, "the page dropped the file input of %s", u.selector).Then("try again")
	}
	takes, err := watchFiles.Call(ctx, doc, none{}, field)
	switch isFolder := u.files.Folder != ""; {
	case err != nil:
		return err
	case isFolder && !takes.Folder:
		return fault.New(fault.FileError, "%s takes files, not a folder", takes.Name).Then("pass the paths of the files in it")
	case takes.Folder && !isFolder:
		return fault.New(fault.InputRejected, "%s takes a folder", takes.Name).Then("pass the folder's path")
	case len(u.files.Paths) > 1 && !isFolder && !takes.Multiple:
		return fault.New(fault.InputRejected, "%s takes one file", takes.Name).Then("pass one path")
	case isFolder:
		err = u.setFolder(ctx, doc, node)
	default:
		err = u.setFiles(ctx, doc, field)
	}
	if err != nil {
		return err
	}
	err = world.Retry(ctx, confirmTimeout, func() error {
		arrived, err := expectFiles.AfterInput(ctx, doc, namesArgs{u.files.Names})
		u.change.Note = arrived.Note
		return world.IgnoreGone(err)
	})
	if err == nil {
		_, err = u.flushIn(ctx, doc)
	}
	return err
}

func (u upload) setFiles(ctx context.Context, doc *world.Document, field runtime.RemoteObjectID) error {
	if err := u.checkpoint(ctx); err != nil {
		return err
	}
	u.noteSending(ctx)
	err := doc.Channel().Typed().DOM.SetFileInputFiles(ctx, dom.NewSetFileInputFilesArgs(u.files.Paths).SetObjectID(field))
	if refused := browser.AsCDPError(err); refused != nil && refused.Message == "Not allowed" {
		return fault.New(fault.Unsupported, "this browser keeps local files from the extension").
			Then(`turn on "Allow access to file URLs" in the extension's details at chrome://extensions`)
	}
	return err
}

// setFolder loads the files into an input of its own, and has shim/js/folder.js move them over.
func (u upload) setFolder(ctx context.Context, doc *world.Document, field dom.BackendNodeID) error {
	client, group := doc.Channel().Typed(), world.NewObjectGroup()
	defer doc.Channel().Send(runtime.NewReleaseObjectGroupArgs(group))
	inPage, err := client.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(field).SetObjectGroup(group))
	if err != nil {
		return err
	}
	on := func(function string) *runtime.CallFunctionOnArgs {
		return runtime.NewCallFunctionOnArgs(function).SetObjectID(browser.OrZero(inPage.Object.ObjectID))
	}
	carrier, err := client.Runtime.CallFunctionOn(ctx, on(`() => Object.assign(document.createElement('input'), {type: 'file', multiple: true})`))
	if err == nil {
		err = u.setFiles(ctx, doc, browser.OrZero(carrier.Result.ObjectID))
	}
	if err != nil {
		return err
	}
	deliver := on(fmt.Sprintf("function(carrier, paths){(%s)()(this, carrier, paths)}", folderBundle))
	delivered, err := client.Runtime.CallFunctionOn(ctx, deliver.SetArguments([]runtime.CallArgument{{ObjectID: carrier.Result.ObjectID}, {Value: plainjson.Must(u.files.Relative)}}))
	if err != nil {
		return err
	}
	return world.ScriptFailure(delivered.ExceptionDetails)
}

func (u upload) drop(ctx context.Context, zone world.Handle) error {
	paths := u.files.Paths
	if u.files.Folder != "" {
		paths = []string{u.files.Folder}
	}
	to, err := u.aim(ctx, zone, aimArgs{})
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
