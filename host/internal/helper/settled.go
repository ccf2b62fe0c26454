package helper

import (
	"context"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/settle"
)

// whenSettled runs a read once the page has finished what earlier steps began, or else after timeout.
// It then returns a line that says what was still going on, which is "" if nothing was.
func whenSettled[R any](ctx context.Context, tab *page.Tab, timeout time.Duration, read func() (R, error)) (result R, line string, err error) {
	note, err := tab.Settle.BeforeStep(ctx, timeout)
	if err == nil {
		result, err = read()
	}
	if note == "" {
		return result, "", err
	}
	return result, "… " + note, settle.Explain(err, note)
}

// settledText is whenSettled for a text, which gets that line at its end.
func settledText(ctx context.Context, tab *page.Tab, timeout time.Duration, read func() (string, error)) (string, error) {
	text, line, err := whenSettled(ctx, tab, timeout, read)
	if line != "" {
		text += "\n" + line
	}
	return text, err
}

// settledValue is whenSettled for a result with no room for that line. The next look shows it.
func settledValue[R any](ctx context.Context, tab *page.Tab, read func() (R, error)) (R, error) {
	result, line, err := whenSettled(ctx, tab, settleWait, read)
	if line != "" {
		tab.Notices.Add("an earlier read went ahead %s", strings.TrimPrefix(line, "… "))
	}
	return result, err
}

// settleWait is how long a read without a timeout waits for earlier steps.
const settleWait = 10 * time.Second
