package roster

import (
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// pulseTimeout is how long a page waits for the answer to a ping before it says that the daemon is silent.
// A press is good for as long, so none is carried out after the person was told that.
const pulseTimeout = 3 * time.Second

// Pong answers a page's ping. The other side is extension/shared/pulse.js.
type Pong struct {
	Type string `json:"type"`
	// At is the daemon's clock, by which the page dates its presses. Both are in milliseconds.
	At      int64 `json:"at"`
	Timeout int64 `json:"timeout"`
}

// NewPong returns the answer as of now.
func NewPong() Pong {
	return Pong{Type: "pong", At: time.Now().UnixMilli(), Timeout: pulseTimeout.Milliseconds()}
}

// CheckOnTime refuses a press that has waited for a silent daemon. It goes by the wall clock, which also runs
// while the computer sleeps. A page that has had no pong yet gives 0.
func CheckOnTime(pressedAt int64) error {
	if pressedAt != 0 && time.Since(time.UnixMilli(pressedAt)) > pulseTimeout {
		return fault.New(fault.Timeout, "webhelm was not answering when you pressed, so nothing was done").Then("press again")
	}
	return nil
}
