package helper

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// Downloaded is a file that has been saved whole.
type Downloaded struct {
	Path     string `json:"path"`
	Filename string `json:"filename"`
}

func fileError(verb, path string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	return fault.New(fault.FileError, "cannot %s %s: %v", verb, path, err).Then("check the path; a relative one starts at the caller's directory")
}

func save(path string, content []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, content, 0o644)
	}
	if err != nil {
		return fileError("write", path, err)
	}
	return nil
}

func screenshot(ctx context.Context, session Session, a struct {
	Path     string `json:"path" default:"null" log:"target" help:"a .png, .jpg or .webp file; default: a new one in the state folder"`
	Full     bool   `json:"full" default:"false" help:"the whole page, not only the window"`
	MaxDim   int    `json:"max_dim" default:"null" help:"scale the longer side down to this many pixels"`
	Selector string `json:"selector" default:"null" log:"selector" help:"only this element"`
	Refs     bool   `json:"refs" default:"false" help:"label the controls with their refs"`
}) (path string, err error) {
	if a.MaxDim < 0 {
		return "", fault.New(fault.InvalidArgument, "max_dim is %d", a.MaxDim).Then("give a positive number")
	}
	if a.Path == "" {
		path = session.ScreenshotPath()
	} else if path, err = settings.From(ctx).Path(a.Path); err != nil {
		return "", err
	}
	format, known := map[string]string{".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}[strings.ToLower(filepath.Ext(path))]
	if !known {
		format = "png"
	}
	tab, err := session.Tab(ctx, "")
	if err != nil {
		return "", err
	}
	picture, err := settledValue(ctx, tab, func() ([]byte, error) {
		return read.Screenshot(ctx, tab, read.ScreenshotOptions{Format: format, Selector: a.Selector, Full: a.Full, Refs: a.Refs, MaxSide: a.MaxDim})
	})
	if err != nil {
		return "", err
	}
	return path, save(path, picture)
}

func savePDF(ctx context.Context, tab *page.Tab, a struct {
	Path string `json:"path" log:"target" help:"the file to write"`
}) (string, error) {
	path, err := settings.From(ctx).Path(a.Path)
	if err != nil {
		return "", err
	}
	document, err := settledValue(ctx, tab, func() ([]byte, error) { return read.PDF(ctx, tab) })
	if err != nil {
		return "", err
	}
	return path, save(path, document)
}

func files() []*Helper {
	return []*Helper{
		define("upload_file", "Give files or a folder to a file input, to the button that opens one, or to a drop zone, and confirm that they arrived.", upload).uploads().destructive().
			says("upload/uploading/uploaded", "{path|a file}"),

		define("wait_for_download", "Return {path, filename} of the session's next download, also one that has finished already.",
			func(ctx context.Context, session Session, a struct{ waitTimeout }) (Downloaded, error) {
				return session.NextDownload(ctx, a.Timeout.Duration())
			}).returnsDownload().readOnly().replayed().says("wait/waiting/waited", "for a download"),

		define("capture_screenshot", "Save a picture of the tab and return its path.", screenshot).returnsImage().captures().core().
			says("take/taking/took", "a picture of {selector|the page}"),

		onTab("save_pdf", "Print the page to a PDF file, or save the PDF that the tab shows, and return its path.", savePDF).captures().
			says("save/saving/saved", "the page as a PDF"),
	}
}
