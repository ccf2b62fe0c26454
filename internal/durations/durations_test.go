package durations

import (
	"math"
	"testing"
	"time"
)

func TestEveryNumberGivesAUsableDuration(t *testing.T) {
	for count, want := range map[float64]time.Duration{
		1.5: 1500 * time.Millisecond, 0: 0, -3: 0, math.NaN(): 0, 1e300: longest, math.Inf(1): longest,
	} {
		if got := Seconds(count); got != want {
			t.Errorf("Seconds(%v) = %v, want %v", count, got, want)
		}
	}
}
