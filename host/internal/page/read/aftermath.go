package read

import (
	"context"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// Aftermath is a page as a step has left it.
type Aftermath struct {
	URL string
	// Alerts are the warnings and errors that it shows, or has shown since it was last asked.
	Alerts []string
	// SignIn is true if it asks for a password that exists already, and Challenged if it does so by HTTP authentication.
	SignIn, Challenged bool
	// Dialog is the one that is open, if any.
	Dialog *tab.Dialog
	// Busy is true if the page had not finished in time, and Loading if the next one has not even come.
	Busy, Loading bool
}

type pageSigns struct {
	Alerts []string
	SignIn bool
}

var readSigns = world.Define[world.None, pageSigns]("signs")

// Settled waits for what earlier steps began, and returns what came of it.
func Settled(ctx context.Context, t *page.Tab, timeout time.Duration) (after Aftermath, err error) {
	busy, err := t.Settle.BeforeStep(ctx, timeout)
	// Chrome answers no call until the next document comes.
	if err == nil && t.AwaitFor(ctx, timeout, func() bool { return t.Loads.PendingURL() == "" || t.Dialogs.Open() != nil }) != nil && t.Loads.PendingURL() != "" {
		return Aftermath{URL: t.URL(), Busy: true, Loading: true}, ctx.Err()
	}
	var signs pageSigns
	if err == nil {
		err = t.Run(ctx, timeout+tab.DefaultTimeout, func(ctx context.Context) error {
			return world.Retry(ctx, timeout+time.Second, func() (err error) {
				signs, err = readSigns.Call(ctx, t.Docs.Top(), world.None{})
				return err
			})
		})
	}
	_, challenged := t.Challenge()
	after = Aftermath{URL: t.URL(), Alerts: signs.Alerts, SignIn: signs.SignIn || challenged, Challenged: challenged, Busy: busy != ""}
	if after.Dialog = t.Dialogs.Open(); fault.CodeOf(err) == fault.DialogOpen {
		err = nil
	}
	return after, err
}

// Shows reports whether an element that is exactly the one named can be seen within a time.
func Shows(ctx context.Context, t *page.Tab, selector string, timeout time.Duration) (bool, error) {
	_, err := Box(ctx, t, selector, timeout)
	if code := fault.CodeOf(err); code == fault.NotFound || code == fault.NotVisible {
		return false, nil
	}
	return err == nil, err
}
