package read

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"time"

	cdpruntime "github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

const (
	maxPDFBytes = 32 << 20
	// pdfHeaderBytes is how far into a file readers look for "%PDF".
	pdfHeaderBytes = 1024
	viewerOrigin   = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/"
	// viewerTimeout is how long the viewer gets to appear, and again to load the file.
	viewerTimeout = 15 * time.Second
)

//go:embed viewer.js
var viewerScript string

type pdfArgs struct {
	MaxBytes int `json:"maxBytes"`
	// Version is tab.Request's.
	Version string `json:"version"`
}

type fetchedPDF struct {
	File     []byte `json:",omitzero"`
	Failure  string `json:",omitzero"`
	TooLarge bool   `json:",omitzero"`
}

func (f fetchedPDF) found() bool {
	return f.TooLarge || bytes.Contains(f.File[:min(len(f.File), pdfHeaderBytes)], []byte("%PDF"))
}

var fetchPDF = world.Define[pdfArgs, fetchedPDF]("pdfFile")

// shownPDF gets the very file that the tab shows. DevTools is given only the viewer's page, and a site that is asked
// again may issue another label or invoice.
func shownPDF(ctx context.Context, t *page.Tab) ([]byte, error) {
	load := t.Loads.Get()
	request := t.Network.OfLoad(load.Loader)
	got := fromViewer(ctx, t, 0)
	var err error
	switch {
	case got.found():
	case strings.HasPrefix(load.URL, "file:"):
		got.File, err = readFileURL(load.URL)
	case request.Method != "" && request.Method != http.MethodGet:
		got.Failure = "it answered a " + request.Method + ", which would be sent again"
	default:
		got, err = fetchPDF.Call(ctx, t.Docs.Top(), pdfArgs{maxPDFBytes, request.Version})
	}
	failure := cmp.Or(got.Failure, "the answer is no PDF")
	if err == nil && !got.found() {
		got = fromViewer(ctx, t, viewerTimeout)
	}
	switch {
	case err != nil:
		return nil, err
	case got.TooLarge || len(got.File) > maxPDFBytes:
		return nil, fault.New(fault.TooLarge, "the PDF is over %d MiB", maxPDFBytes>>20).Then(useTheViewer)
	case !got.found():
		return nil, fault.New(fault.HTTPError, "this browser's viewer does not hand the PDF over, and %s", failure).Then(useTheViewer)
	}
	return got.File, nil
}

// fromViewer gives nothing in a browser that is driven through the extension, which may not enter the viewer's frame.
func fromViewer(ctx context.Context, t *page.Tab, wait time.Duration) (got fetchedPDF) {
	var viewer tab.Frame
	isThere := func() bool {
		for _, id := range t.Frames.Matching(func(f *tab.Frame) bool { return strings.HasPrefix(f.URL, viewerOrigin) }) {
			viewer = t.Frames.Frame(id)
		}
		return viewer.Channel != nil
	}
	if !isThere() && (wait == 0 || t.AwaitFor(ctx, wait, isThere) != nil) {
		return got
	}
	call := fmt.Sprintf("(%s)(%d, %d)", strings.Replace(viewerScript, "export ", "", 1), maxPDFBytes, viewerTimeout.Milliseconds())
	reply, err := viewer.Channel.Typed().Runtime.Evaluate(ctx, cdpruntime.NewEvaluateArgs(call).SetAwaitPromise(true).SetReturnByValue(true))
	if err == nil {
		_ = json.Unmarshal(reply.Result.Value, &got) // another version's viewer may work otherwise
	}
	return got
}

// readFileURL reads from the disk, because a page may not fetch a file.
func readFileURL(address string) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	path := parsed.Path
	if runtime.GOOS == "windows" {
		path = strings.TrimPrefix(path, "/")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.New(fault.FileError, "cannot read the PDF: %v", err).Then(useTheViewer)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxPDFBytes+1))
}
