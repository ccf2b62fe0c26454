package page

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/pause"
)

// obstacle is why an element cannot be acted on yet, or ever if it is final.
type obstacle struct {
	Code        fault.Code
	Cause, Next string
	Final       bool

	doc *document // where to wait for a change
}

func (o *obstacle) Error() string { return o.Cause }

// asObstacle returns the obstacle in err's chain, or nil.
func asObstacle(err error) *obstacle {
	blocked, _ := errors.AsType[*obstacle](err)
	return blocked
}

// mayPass reports whether err is an obstacle that is worth waiting out.
func mayPass(err error) bool {
	blocked := asObstacle(err)
	return blocked != nil && !blocked.Final
}

// asFault reports an obstacle that is not going to be waited out.
func asFault(err error) error {
	if blocked := asObstacle(err); blocked != nil {
		return fault.New(blocked.Code, "%s", blocked.Cause).Then("%s", blocked.Next)
	}
	return err
}

// ignoreGone accepts a navigation as the effect of the input before it.
func ignoreGone(err error) error {
	if errors.Is(err, errDocumentGone) {
		return nil
	}
	return err
}

// retry repeats attempt after each change of the page, until its obstacle is
// gone or the time is up. It then reports the last obstacle.
func retry(ctx context.Context, timeout time.Duration, attempt func() error) error {
	limited, cancel := pause.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := attempt()
		blocked := asObstacle(err)
		switch {
		case ctx.Err() != nil && err != nil:
			return err
		case errors.Is(err, errDocumentGone), errors.Is(err, errAimAgain):
			continue // bounded by ctx
		case !mayPass(err):
			return asFault(err)
		case limited.Err() != nil:
			return fault.New(blocked.Code, "%s (waited %s)", blocked.Cause, timeout).Then("%s", blocked.Next)
		case blocked.doc != nil:
			_ = blocked.doc.call(limited, "awaitChange", nil, nil) // the next attempt meets any failure again
		}
	}
}
