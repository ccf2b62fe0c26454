package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // a screenshot may be one

	"github.com/webhelm/webhelm/host/fault"
)

// A model's API refuses a larger picture, and then every later turn of the conversation that holds it.
const (
	maxImageBytes = 3_750_000
	// usualSide is the limit once a conversation has many pictures, and maxSide the limit for any.
	usualSide = 2000
	maxSide   = 8000
)

// imageResult gives the picture at a screenshot's path, and the path. The file keeps its size.
func imageResult(value json.RawMessage, args arguments) (*sdk.CallToolResult, error) {
	var path string
	if err := json.Unmarshal(value, &path); err != nil {
		return nil, err
	}
	var asked int
	_ = json.Unmarshal(args["max_dim"], &asked) // the helper has checked it
	shown, note, err := fitted(path, min(max(asked, usualSide), maxSide))
	if err != nil {
		return nil, fault.New(fault.FileError, "cannot show %s: %v", path, err).Then("take it again with max_dim")
	}
	result := &sdk.CallToolResult{Content: []sdk.Content{shown, &sdk.TextContent{Text: path}}}
	addText(result, note)
	return result, nil
}

// fitted returns a picture within the limits, and a note if it had to be scaled down.
func fitted(path string, side int) (shown *sdk.ImageContent, note string, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(file))
	longer := max(size.Width, size.Height)
	if err != nil || longer <= side && len(file) <= maxImageBytes {
		return &sdk.ImageContent{Data: file, MIMEType: "image/" + format}, "", err
	}
	whole, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, "", err
	}
	for side = min(side, longer); ; side = side * 3 / 4 {
		small := image.NewRGBA(image.Rect(0, 0, max(size.Width*side/longer, 1), max(size.Height*side/longer, 1)))
		draw.BiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
		if shown, err = encodeImage(small); err == nil && len(shown.Data) > maxImageBytes {
			continue
		}
		if side < longer {
			note = fmt.Sprintf("The file has %d×%d pixels, and is shown at %d×%d. For detail, take one element with selector, or scroll and take the window.",
				size.Width, size.Height, small.Rect.Dx(), small.Rect.Dy())
		}
		return shown, note, err
	}
}

// encodeImage prefers PNG, which keeps text sharp.
func encodeImage(picture image.Image) (*sdk.ImageContent, error) {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil || file.Len() <= maxImageBytes {
		return &sdk.ImageContent{Data: file.Bytes(), MIMEType: "image/png"}, err
	}
	file.Reset()
	err := jpeg.Encode(&file, picture, nil)
	return &sdk.ImageContent{Data: file.Bytes(), MIMEType: "image/jpeg"}, err
}
