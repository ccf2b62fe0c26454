package read

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/host/internal/redact"
)

const (
	// stepLoadWait is how long a step's picture waits for the page's requests, and stepPictureTimeout for the rest.
	stepLoadWait       = time.Second
	stepPictureTimeout = 4 * time.Second
	stepPictureQuality = 55
)

// Why a step has no picture, in words for a person.
var (
	errShowsSecret = errors.New("the page showed what may be a secret")
	errUnchecked   = errors.New("the page could not be checked for secrets")
	errDialog      = errors.New("a dialog was open")
	errLoading     = errors.New("the next page had not arrived")
)

var textsInWindow = world.Define[none, []string]("textsInWindow")

// StepPicture returns a JPEG of the window that is fit to be stored, or else says in its error why there is none.
// Fields that show a secret are grey. A secret anywhere else, or a frame that cannot be read, means no picture.
func StepPicture(ctx context.Context, t *page.Tab, secrets redact.Passwords) (picture []byte, err error) {
	if t.Dialogs.Open() != nil {
		return nil, errDialog
	}
	// The tracker of steps is not asked, since it would take a wait that gave up for the next step's own.
	recent := time.Now().Add(-stepLoadWait)
	_ = t.AwaitFor(ctx, stepLoadWait, func() bool { // a page that is still busy is shown as it is
		return len(t.Network.Matching(func(r *tab.Request) bool { return r.Awaited() && r.Began.After(recent) })) == 0
	})
	switch {
	case t.Loads.PendingURL() != "": // Chrome answers no script meanwhile
		return nil, errLoading
	case t.ShowsPDF():
		return nil, errUnchecked
	}
	blotter := secrets.Blotter()
	isSecret := func(text string) bool { return blotter.Blot(text) != text || redact.HoldsKey(text) }
	// This limit ends first, so that a busy page's script is not terminated for a picture.
	ctx, cancel := context.WithTimeout(ctx, stepPictureTimeout)
	defer cancel()
	commits := t.Loads.Get().Commits
	err = t.Run(ctx, 2*stepPictureTimeout, func(ctx context.Context) error {
		return withFieldsCovered(ctx, t, isSecret, func() error {
			if err := checkWindow(ctx, t, blotter); err != nil {
				return err
			}
			// A scaled picture would resize the page for a moment, which closes its menus.
			taken, err := t.Channel().Typed().Page.CaptureScreenshot(ctx, cdppage.NewCaptureScreenshotArgs().SetFormat("jpeg").SetQuality(stepPictureQuality))
			if err != nil {
				return err
			}
			picture = taken.Data
			return checkWindow(ctx, t, blotter) // the page may have changed meanwhile
		})
	})
	switch {
	case errors.Is(err, errShowsSecret):
		return nil, errShowsSecret
	case err != nil || t.Loads.Get().Commits != commits:
		return nil, errUnchecked
	}
	return picture, nil
}

// checkWindow looks for secrets in the text that each frame shows.
func checkWindow(ctx context.Context, t *page.Tab, secrets redact.Blotter) error {
	frames := t.Frames.Matching(func(*tab.Frame) bool { return true })
	shown, err := world.InFrames(ctx, t.Docs, frames, func(ctx context.Context, doc *world.Document) ([]string, error) {
		return textsInWindow.Call(ctx, doc, none{})
	})
	if err != nil || len(shown) == 0 || slices.ContainsFunc(shown, func(texts []string) bool { return texts == nil }) {
		return errUnchecked
	}
	// Markup may split a secret, or be all that sets it apart from the next word.
	spaced, joined := strings.Join(slices.Concat(shown...), " "), strings.Join(slices.Concat(shown...), "")
	if redact.HoldsKey(spaced) || secrets.Blot(spaced) != spaced || secrets.Blot(joined) != joined {
		return errShowsSecret
	}
	return nil
}
