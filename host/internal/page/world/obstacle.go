package world

import (
	"context"
	"errors"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/internal/pause"
)

// Obstacle is why an element cannot be acted on yet, or ever if it is final.
type Obstacle struct {
	Code        fault.Code
	Cause, Next string
	Final       bool

	doc *Document // where to wait for a change
}

func (o *Obstacle) Error() string { return o.Cause }

// AsObstacle returns the obstacle in err's chain, or nil.
func AsObstacle(err error) *Obstacle {
	blocked, _ := errors.AsType[*Obstacle](err)
	return blocked
}

// MayPass reports whether err is an obstacle that is worth waiting out.
func MayPass(err error) bool {
	blocked := AsObstacle(err)
	return blocked != nil && !blocked.Final
}

// AsFault reports an obstacle that is not going to be waited out.
func AsFault(err error) error {
	if blocked := AsObstacle(err); blocked != nil {
		return fault.New(blocked.Code, "%s", blocked.Cause).Then("%s", blocked.Next)
	}
	return err
}

// IgnoreGone accepts a navigation as the effect of the input before it.
func IgnoreGone(err error) error {
	if errors.Is(err, tab.ErrDocumentGone) {
		return nil
	}
	return err
}

// ErrTryAgain makes Retry repeat an attempt at once.
var ErrTryAgain = errors.New("the attempt must start over")

var awaitChange = Define[None, None]("awaitChange")

// Retry repeats attempt after each change of the page, until its obstacle is
// gone or the time is up. It then reports the last obstacle.
func Retry(ctx context.Context, timeout time.Duration, attempt func() error) error {
	limited, cancel := pause.WithTimeout(ctx, timeout)
	defer cancel()
	traced := trace.From(ctx)
	defer traced.NoteBlocked(false)
	for {
		err := attempt()
		blocked := AsObstacle(err)
		traced.NoteBlocked(MayPass(err))
		switch {
		case ctx.Err() != nil && err != nil:
			return err
		case blocked == nil && errors.Is(err, tab.ErrDocumentGone), errors.Is(err, ErrTryAgain):
			continue // bounded by ctx
		case !MayPass(err):
			return AsFault(err)
		case limited.Err() != nil:
			return fault.New(blocked.Code, "%s (waited %s)", blocked.Cause, timeout).Then("%s", blocked.Next)
		case blocked.doc != nil:
			_, _ = awaitChange.Call(limited, blocked.doc, None{}) // the next attempt meets any failure again
		}
	}
}
