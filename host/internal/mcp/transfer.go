package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const (
	// maxEmbeddedBytes is small, since a client may give an embedded file to its model.
	maxEmbeddedBytes = 32 << 10
	// maxResourceBytes, once in base64, is within the 16 MiB that the Go SDK's client reads as one message.
	maxResourceBytes = 10 << 20
	// From this protocol version on, a result may link to a resource.
	linksResources = "2025-06-18"
)

// contentProperties are the arguments that carry a file to upload inside the call.
func contentProperties() schema {
	return schema{"text": described("string", "the content of path, to send with the call"), "base64": described("string", "the same, in base64")}
}

func (f *folder) instructions() string {
	return ` The browser is on another machine, so a path is only a name, such as a.pdf. ` +
		`To upload a file, first send it with curl -T a.pdf ` + f.url + ` or give upload_file its content as text or base64 beside path. ` +
		`A result gives the address of each file that was downloaded or saved.`
}

func (f *folder) address(name string) string { return f.url + (&url.URL{Path: name}).EscapedPath() }

// around runs a helper for a client on another machine, and also returns the files that it made.
func (f *folder) around(h *helper.Helper, args arguments, run func() (json.RawMessage, error)) (value json.RawMessage, files []string, err error) {
	if err := f.prepare(h, args); err != nil {
		return nil, nil, err
	}
	value, err = run()
	switch {
	case h.Uploads && fault.CodeOf(err) == fault.FileError:
		return nil, nil, fault.From(err).Then("send the file first with curl -T FILE %s and give its name, or give its content as text or base64", f.url)
	case err != nil || h.Uploads:
		return value, nil, err
	case args.text("path") != "":
		return value, []string{args.text("path")}, nil
	case h.ReturnsDownload:
		value, err = f.fetchDownload(value)
	}
	return value, f.named(value), err
}

// prepare stores the file that came with a call, and keeps the call's own file out of the state folder.
func (f *folder) prepare(h *helper.Helper, args arguments) error {
	if h.ReturnsImage && args.text("path") == "" {
		args.set("path", "screenshots/"+rand.Text()[:8]+".png")
	}
	if !h.Uploads {
		return nil
	}
	hasText, hasBase64 := args.has("text"), args.has("base64")
	text, badText := args.take("text")
	encoded, badBase64 := args.take("base64")
	if err := cmp.Or(badText, badBase64); err != nil || !hasText && !hasBase64 {
		return err
	}
	if hasText && hasBase64 || args.text("path") == "" {
		return fault.New(fault.InvalidArgument, "a call carries one file").Then("give one name as path, and either text or base64")
	}
	content := []byte(text)
	if hasBase64 {
		var err error
		if content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return fault.New(fault.InvalidArgument, "base64 is not valid: %v", err).Then("give the file's bytes in standard base64, with padding")
		}
	}
	_, err := f.put(args.text("path"), bytes.NewReader(content), int64(len(content)))
	return err
}

// fetchDownload copies a download into the folder, and returns the helper's result with that path.
func (f *folder) fetchDownload(value json.RawMessage) (json.RawMessage, error) {
	var download helper.Downloaded
	if err := json.Unmarshal(value, &download); err != nil {
		return nil, err
	}
	if _, err := f.name(download.Path); err == nil { // a routine's
		return value, nil
	}
	file, err := os.Open(download.Path)
	if err != nil {
		return nil, fault.New(fault.FileError, "cannot read the download %q: %v", download.Filename, err).Then("download it again")
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	name, err := f.put(path.Join("downloads", rand.Text()[:8], filepath.Base(download.Path)), file, info.Size())
	download.Path = f.path(name)
	return plainjson.Must(download), err
}

// named returns the files of the folder whose paths are among a result's strings.
func (f *folder) named(value json.RawMessage) (paths []string) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	for {
		token, err := decoder.Token()
		if err != nil {
			return paths
		}
		if text, _ := token.(string); strings.HasPrefix(text, f.dir) && !slices.Contains(paths, text) {
			paths = append(paths, text)
		}
	}
}

// offer adds to a result how to get a file, and a small file itself unless the result shows it.
func (f *folder) offer(ctx context.Context, result *sdk.CallToolResult, given string, shown bool) {
	file, info, err := f.open(given)
	if err != nil {
		return // a page's text may look like a path
	}
	defer file.Close()
	name, _ := f.name(given) // open has checked it
	addText(result, fmt.Sprintf("%s has %d bytes. Fetch it from %s", name, info.Size(), f.address(name)))
	switch {
	case shown:
	case info.Size() <= maxEmbeddedBytes:
		if contents, err := f.contents(name, file); err == nil { // the address is there all the same
			result.Content = append(result.Content, &sdk.EmbeddedResource{Resource: contents})
		}
	case requestOf(ctx).ProtocolVersion() >= linksResources:
		result.Content = append(result.Content, &sdk.ResourceLink{URI: f.address(name), Name: path.Base(name), MIMEType: mediaType(name), Size: new(info.Size())})
	}
}

// offerIn offers the files that an object names. Their addresses go into the structured content too,
// since a client may pass on nothing else.
func (f *folder) offerIn(ctx context.Context, result *sdk.CallToolResult, object json.RawMessage) {
	var addresses []string
	for _, given := range f.named(object) {
		if name, err := f.name(given); err == nil {
			f.offer(ctx, result, given, false)
			addresses = append(addresses, f.address(name))
		}
	}
	var fields arguments
	if addresses != nil && json.Unmarshal(object, &fields) == nil {
		fields.set("files", addresses)
		result.StructuredContent = fields
	}
}

func mediaType(name string) string {
	return cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
}

func (f *folder) contents(name string, file io.Reader) (*sdk.ResourceContents, error) {
	content, err := io.ReadAll(file)
	contents := &sdk.ResourceContents{URI: f.address(name), MIMEType: mediaType(name), Blob: content}
	if len(content) > 0 && utf8.Valid(content) && !bytes.Contains(content, []byte{0}) {
		contents.Text, contents.Blob = string(content), nil
	}
	return contents, err
}

// readResource serves a client that can fetch no address.
func (f *folder) readResource(_ context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	name, _ := url.PathUnescape(strings.TrimPrefix(request.Params.URI, f.url)) // "" is no file
	file, info, err := f.open(name)
	if err != nil {
		return nil, sdk.ResourceNotFoundError(request.Params.URI)
	}
	defer file.Close()
	if info.Size() > maxResourceBytes {
		return nil, fault.New(fault.TooLarge, "%s has %d bytes, and a resource at most 10 MiB", name, info.Size()).Then("fetch its address with GET")
	}
	contents, err := f.contents(name, file)
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, err
}
