package read

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/pdftext"
)

const (
	pdfTextTimeout = 2 * time.Minute
	useTheViewer   = "see it with capture_screenshot()"
)

// PDF returns the file that the tab shows, if that is a PDF, and otherwise prints the page.
func PDF(ctx context.Context, t *page.Tab) (file []byte, err error) {
	err = t.Run(ctx, captureTimeout, func(ctx context.Context) (err error) {
		if t.ShowsPDF() {
			file, err = shownPDF(ctx, t)
			return err
		}
		return withSecretsCovered(ctx, t, func() error {
			printed, err := t.Channel().Typed().Page.PrintToPDF(ctx, cdppage.NewPrintToPDFArgs().SetPrintBackground(true))
			if err == nil {
				file = printed.Data
			}
			return err
		})
	})
	return file, err
}

// pdfPages returns the text of each page of the PDF that the tab shows.
func pdfPages(ctx context.Context, t *page.Tab) ([]string, error) {
	doc := t.Docs.Top()
	if known := doc.PDFPages.Load(); known != nil {
		return *known, nil
	}
	file, err := PDF(ctx, t)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, pdfTextTimeout)
	defer cancel()
	pages, err := pdftext.Pages(limited, file)
	const saveIt = "save_pdf() gives the file itself"
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case limited.Err() != nil:
		return nil, fault.New(fault.Timeout, "the PDF's text was not read within %s", pdfTextTimeout).Then(saveIt)
	case err != nil:
		return nil, fault.New(fault.FileError, "cannot read the PDF's text: %.200v", err).Then(saveIt)
	}
	for i, text := range pages {
		pages[i] = cmp.Or(text, "(this page has no text, as a scan has none: "+useTheViewer+")")
	}
	doc.PDFPages.Store(&pages)
	return pages, nil
}

// pdfText joins the pages. Where there are several, each follows its number, written by format.
func pdfText(ctx context.Context, t *page.Tab, format string) (string, error) {
	pages, err := pdfPages(ctx, t)
	if len(pages) == 1 {
		return pages[0], nil
	}
	numbered := make([]string, len(pages))
	for i, text := range pages {
		numbered[i] = fmt.Sprintf(format, i+1) + "\n" + text
	}
	return strings.Join(numbered, "\n\n"), err
}

// pdfPage returns the page that a section such as "Page 2" names.
func pdfPage(ctx context.Context, t *page.Tab, section string) (string, error) {
	pages, err := pdfPages(ctx, t)
	if err != nil {
		return "", err
	}
	number, err := strconv.Atoi(strings.TrimLeft(strings.ToLower(section), "# page"))
	if err != nil || number < 1 || number > len(pages) {
		return "", fault.New(fault.NotFound, "the PDF has no section %.100q", section).Then(`name a page, from "Page 1" to "Page %d"`, len(pages))
	}
	return pages[number-1], nil
}
