// Package pdftext reads the text of a PDF with PDFium, the library behind Chrome's own viewer.
// It runs as WebAssembly, so it needs no C compiler, and a damaged or hostile file reaches nothing of the daemon's.
package pdftext

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxMemoryPages is 1 GiB in WebAssembly's pages.
const maxMemoryPages = 1 << 14

// maxInterpretedPages is about where compiling PDFium, which takes seconds, begins to pay.
const maxInterpretedPages = 16

var errTooManyPages = errors.New("too many pages")

// Pages returns the text of each page. That of a scanned page is empty.
func Pages(ctx context.Context, file []byte) ([]string, error) {
	pages, err := read(ctx, wazero.NewRuntimeConfigInterpreter(), file, maxInterpretedPages)
	if errors.Is(err, errTooManyPages) {
		return read(ctx, wazero.NewRuntimeConfig(), file, math.MaxInt)
	}
	return pages, err
}

// read loads PDFium afresh, so that a daemon does not keep its memory.
func read(ctx context.Context, engine wazero.RuntimeConfig, file []byte, maxPages int) ([]string, error) {
	runtime := engine.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCloseOnContextDone(true).WithMemoryLimitPages(maxMemoryPages)
	// The empty file system replaces a default that mounts the whole disk.
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, RuntimeConfig: runtime, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	library, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, err
	}
	defer library.Close()
	return pagesOf(library, file, maxPages)
}

func pagesOf(library pdfium.Pdfium, file []byte, maxPages int) ([]string, error) {
	opened, err := library.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return nil, err
	}
	count, err := library.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	if count.PageCount > maxPages {
		return nil, errTooManyPages
	}
	form, err := library.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	pages := make([]string, count.PageCount)
	for i := range pages {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}
		text, err := textOf(library, page)
		if err != nil {
			return nil, err
		}
		if form.FormType != enums.FPDF_FORMTYPE_NONE {
			found, err := library.GetForm(&requests.GetForm{Page: page})
			if err != nil {
				return nil, err
			}
			text = strings.TrimSpace(text) + formText(found.Fields)
		}
		pages[i] = strings.TrimSpace(strings.Map(printable, text))
	}
	return pages, nil
}

func textOf(library pdfium.Pdfium, page requests.Page) (string, error) {
	found, err := library.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return "", err
	}
	if !strings.ContainsFunc(found.Text, readsLeftwards) {
		return found.Text, nil
	}
	placed, err := library.GetPageTextStructured(&requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return "", err
	}
	var glyphs []glyph
	for _, char := range placed.Chars {
		if text := strings.Map(printable, char.Text); text != "" {
			x := (char.PointPosition.Left + char.PointPosition.Right) / 2
			glyphs = append(glyphs, glyph{text: text, x: x, turned: math.Cos(char.Angle) < 0.7})
		}
	}
	return inReadingOrder(glyphs), nil
}

func printable(char rune) rune {
	switch {
	case char == '\x02' || char == '\ufffe': // PDFium's marks for a hyphen at the end of a line
		return '-'
	case unicode.IsControl(char) && char != '\n' && char != '\t':
		return -1
	}
	return char
}
