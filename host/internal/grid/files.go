package grid

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Upload copies a local file to the browser's machine, and returns its path there.
func (l *Lease) Upload(ctx context.Context, path string) (remote string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fault.New(fault.FileError, "%v", err).Then("name a file that you can read")
	}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, err := archive.Create(filepath.Base(path))
	if err == nil {
		_, err = entry.Write(content)
	}
	if err = errors.Join(err, archive.Close()); err == nil {
		err = l.command(ctx, http.MethodPost, "se/file", map[string][]byte{"file": zipped.Bytes()}, &remote)
	}
	if err != nil {
		return "", fault.New(fault.BrowserUnreachable, "%s did not reach the Grid at %s: %v", path, l.server, err).Then("try again")
	}
	return remote, nil
}

// Download copies a file that the browser has saved to a local path.
func (l *Lease) Download(ctx context.Context, filename, path string) error {
	filename = filename[strings.LastIndexAny(filename, `/\`)+1:] // the node may run another system
	if err := l.fetch(ctx, filename, path); err != nil {
		_ = os.Remove(path) // half a file must not pass for the download
		return fault.New(fault.DownloadFailed, "%q did not arrive from the Grid at %s: %v", filename, l.server, err).Then("start it again")
	}
	return nil
}

func (l *Lease) fetch(ctx context.Context, filename, path string) error {
	var reply struct{ Contents []byte }
	if err := l.command(ctx, http.MethodPost, "se/files", map[string]string{"name": filename}, &reply); err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(reply.Contents), int64(len(reply.Contents)))
	if err != nil || len(archive.File) != 1 {
		return errors.New("the reply is not a zip of one file")
	}
	content, err := archive.File[0].Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
