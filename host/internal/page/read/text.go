package read

import (
	"context"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/markdown"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/bounded"
)

// content is what a document or an element shows, as text or as HTML.
type content struct {
	Pieces []world.Piece `json:",omitzero"`
	// PDF is true for a document that Chrome's viewer shows.
	PDF bool `json:",omitzero"`
}

type contentArgs struct {
	HTML bool `json:"html"`
}

var (
	pageContent    = world.Define[contentArgs, content]("pageContent")
	elementContent = world.DefineOnElement[contentArgs, content]("content")
)

// Text returns an element's visible text, that of its shadow roots and frames included.
func Text(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (string, error) {
	text, isPDF, err := contentOf(ctx, t, selector, false, timeout)
	if isPDF {
		return pdfText(ctx, t, "(page %d)")
	}
	return text, err
}

// Markdown returns what an element shows as Markdown: all of it, or the part under one heading.
func Markdown(ctx context.Context, t *page.Tab, selector, section string, timeout time.Duration) (string, error) {
	source, isPDF, err := contentOf(ctx, t, selector, true, timeout)
	switch {
	case err != nil:
		return "", err
	case isPDF && section != "":
		return pdfPage(ctx, t, section)
	case isPDF:
		return pdfText(ctx, t, "## Page %d")
	}
	return markdown.FromHTML(source, section, t.Typed.ForPage().Blot)
}

func contentOf(ctx context.Context, t *page.Tab, selector string, asHTML bool, timeout time.Duration) (text string, isPDF bool, err error) {
	var found content
	err = t.Poll(ctx, timeout, func(ctx context.Context) error {
		if t.ShowsPDF() {
			found.PDF = true
			return nil
		}
		top := t.Docs.Top()
		_, err := t.Docs.FindClosedRoots(ctx)
		if err == nil {
			_, err = top.TellFrames(ctx)
		}
		if err == nil && selector == "body" {
			found, err = pageContent.Call(ctx, top, contentArgs{asHTML})
		} else if err == nil {
			found, _, err = elementContent.Call(ctx, t.Docs.Selector(selector), contentArgs{asHTML})
		}
		if err == nil {
			text, err = joinFrames(ctx, t, found.Pieces, asHTML)
		}
		return err
	})
	return text, err == nil && found.PDF, err
}

// joinFrames puts each frame's content in its place, or a note if it cannot be read.
func joinFrames(ctx context.Context, t *page.Tab, pieces []world.Piece, asHTML bool) (string, error) {
	note := func(format string, args ...any) *string {
		if asHTML {
			return new(html.EscapeString(fmt.Sprintf(format, args...)))
		}
		return new(fmt.Sprintf(format, args...))
	}
	ids := make([]string, len(pieces))
	for i, part := range pieces {
		ids[i] = part.Frame
	}
	inner, err := world.InFrames(ctx, t.Docs, ids, func(ctx context.Context, doc *world.Document) (*string, error) {
		var found content
		_, err := doc.TellFrames(ctx)
		if err == nil {
			found, err = pageContent.Call(ctx, doc, contentArgs{asHTML})
		}
		address := t.Frames.Frame(doc.FrameID).URL
		switch {
		case err != nil:
			return nil, err
		case found.PDF:
			return note("(a PDF: read it after new_tab(%q))", bounded.Text(address, 500)), nil
		}
		text, err := joinFrames(ctx, t, found.Pieces, asHTML)
		if asHTML && text == "" && address == "" {
			return note("(a frame that has not loaded: scroll_into_view() it)"), err
		}
		return &text, err
	})
	var text strings.Builder
	for i, frameText := range inner {
		if frameText == nil && ids[i] != "" && asHTML {
			frameText = note("(a frame that does not answer: try again)")
		}
		text.WriteString(pieces[i].Text + browser.OrZero(frameText))
	}
	return text.String(), err
}
