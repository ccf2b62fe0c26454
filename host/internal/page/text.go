package page

import (
	"context"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/markdown"
)

// piece is a part of a document's text or snapshot, and the frame whose content follows it, if any.
type piece struct{ Text, Frame string }

// content is what a document or an element shows, as text or as HTML.
type content struct {
	Pieces []piece
	// PDF is true for a document that Chrome's viewer shows.
	PDF bool
}

// Text returns an element's visible text, that of its shadow roots and frames included.
func (r Reader) Text(ctx context.Context, selector string, timeout time.Duration) (string, error) {
	text, isPDF, err := r.content(ctx, selector, false, timeout)
	if isPDF {
		return r.pdfText(ctx, "(page %d)")
	}
	return text, err
}

// Markdown returns what an element shows as Markdown: all of it, or the part under one heading.
func (r Reader) Markdown(ctx context.Context, selector, section string, timeout time.Duration) (string, error) {
	source, isPDF, err := r.content(ctx, selector, true, timeout)
	switch {
	case err != nil:
		return "", err
	case isPDF && section != "":
		return r.pdfPage(ctx, section)
	case isPDF:
		return r.pdfText(ctx, "## Page %d")
	}
	return markdown.FromHTML(source, section)
}

func (r Reader) content(ctx context.Context, selector string, asHTML bool, timeout time.Duration) (text string, isPDF bool, err error) {
	finder := r.tab.finder
	var found content
	err = r.tab.poll(ctx, timeout, func(ctx context.Context) error {
		if r.tab.showsPDF() {
			found.PDF = true
			return nil
		}
		if _, err := finder.findClosedRoots(ctx); err != nil {
			return err
		}
		chosen, err := finder.choose(ctx, bySelector(selector), false)
		doc := chosen.doc
		if err == nil {
			_, err = doc.tellFrames(ctx)
		}
		if err == nil && selector == "body" {
			err = doc.call(ctx, "pageContent", args{"html": asHTML}, &found)
		} else if err == nil {
			_, err = finder.onKnown(ctx, bySelector(selector), "content", args{"html": asHTML}, &found)
		}
		if err == nil {
			text, err = joinFrames(ctx, r.tab.frames, found.Pieces, asHTML)
		}
		return err
	})
	return text, err == nil && found.PDF, err
}

// joinFrames puts each frame's content in its place, or a note if it cannot be read.
func joinFrames(ctx context.Context, all *frames, pieces []piece, asHTML bool) (string, error) {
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
	inner, err := inFrames(ctx, all, ids, func(ctx context.Context, doc *document) (*string, error) {
		var found content
		_, err := doc.tellFrames(ctx)
		if err == nil {
			err = doc.call(ctx, "pageContent", args{"html": asHTML}, &found)
		}
		address := all.frame(doc.frameID).url
		switch {
		case err != nil:
			return nil, err
		case found.PDF:
			return note("(a PDF: read it after new_tab(%.500q))", address), nil
		}
		text, err := joinFrames(ctx, all, found.Pieces, asHTML)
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
		text.WriteString(pieces[i].Text + orZero(frameText))
	}
	return text.String(), err
}

// Excerpt is the part of a long text that a caller asks for, in characters.
type Excerpt struct{ Start, MaxChars int }

// Of cuts text at the end of a line if it can. It then adds a last line, within MaxChars, that says how to go on.
func (e Excerpt) Of(text string) (string, error) {
	if e.MaxChars < 1 || e.Start < 0 {
		return "", fault.New(fault.InvalidArgument, "max_chars is %d and start is %d", e.MaxChars, e.Start).Then("give a positive max_chars, and a start from 0")
	}
	chars := []rune(text)
	if e.Start > len(chars) {
		return "", fault.New(fault.InvalidArgument, "start is %d, and there are only %d characters", e.Start, len(chars)).Then("read again from start=0")
	}
	rest := chars[e.Start:]
	if len(rest) <= e.MaxChars {
		return string(rest), nil
	}
	const note = "\n… cut, of %d characters; go on with start=%d"
	room := max(e.MaxChars-len(fmt.Sprintf(note, len(chars), len(chars))), (e.MaxChars+1)/2)
	kept := string(rest[:room])
	if lineEnd := strings.LastIndexByte(kept, '\n'); lineEnd > len(kept)/2 {
		kept = kept[:lineEnd+1]
	}
	return kept + fmt.Sprintf(note, len(chars), e.Start+len([]rune(kept))), nil
}
