package page

import (
	_ "embed"
	"fmt"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed timers.bundle.js
var timersBundle string

// newTimerShim lets a look know when the timers that an action set are over. See shims/timers.js.
func newTimerShim(renderers func() []*browser.Channel) *timedShim {
	return &timedShim{renderers: renderers, source: func(duration time.Duration) string {
		return fmt.Sprintf("try{(%s)()({milliseconds:%d})}catch{}", timersBundle, duration.Milliseconds())
	}}
}
