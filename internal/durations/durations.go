// Package durations converts the numbers that users give into durations.
// A negative number gives zero, and a huge one gives about 31 years, so nothing overflows.
package durations

import "time"

const longest = 1e9 * time.Second

// Milliseconds converts a number of milliseconds.
func Milliseconds(count float64) time.Duration { return of(count, time.Millisecond) }

// Seconds converts a number of seconds.
func Seconds(count float64) time.Duration { return of(count, time.Second) }

// Minutes converts a number of minutes.
func Minutes(count float64) time.Duration { return of(count, time.Minute) }

func of(count float64, unit time.Duration) time.Duration {
	if count > 0 {
		return time.Duration(min(count*float64(unit), float64(longest)))
	}
	return 0 // also for NaN
}
