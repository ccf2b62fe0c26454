package roster

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/webhelm/webhelm/host/fault"
)

// A page pings each second, and must show silence within five.
func TestAPressRunsOutBeforeSilenceHasLastedFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pong := NewPong()
		time.Sleep(time.Second)
		if err := CheckOnTime(pong.At); err != nil {
			t.Errorf("after a second: %v", err)
		}
		time.Sleep(3 * time.Second)
		late := Command{Action: "stop", Session: "a", PressedAt: pong.At}
		if err := late.Run(t.Context(), nil); fault.CodeOf(err) != fault.Timeout || pong.Timeout >= 4000 {
			t.Errorf("after four seconds: %v, and a page waits %d ms", err, pong.Timeout)
		}
	})
}
