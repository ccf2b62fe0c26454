package harness

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestCronFollowsTheLocalClock(t *testing.T) {
	for _, tc := range []struct{ expression, zone, after, want string }{
		{"0 8 * * 1-5", "Europe/Oslo", "2026-03-27T08:00:00+01:00", "2026-03-30T08:00:00+02:00"},
		{"30 2 * * *", "Europe/Oslo", "2026-03-29T00:00:00+01:00", "2026-03-29T03:00:00+02:00"},
		{"30 2 * * *", "Europe/Oslo", "2026-03-29T03:00:00+02:00", "2026-03-30T02:30:00+02:00"},
		{"30 2 * * *", "Europe/Oslo", "2026-10-25T00:00:00+02:00", "2026-10-25T02:30:00+02:00"},
		{"30 2 * * *", "Europe/Oslo", "2026-10-25T02:10:00+01:00", "2026-10-26T02:30:00+01:00"},
		{"30 1 * * *", "America/New_York", "2026-11-01T01:30:00-04:00", "2026-11-02T01:30:00-05:00"},
		{"@daily", "Asia/Kathmandu", "2026-01-01T12:00:00+05:45", "2026-01-02T00:00:00+05:45"},
		{"0 0 13 * fri", "UTC", "2026-01-01T12:00:00Z", "2026-01-02T00:00:00Z"},
		{"0 0 * * 7", "UTC", "2026-01-01T12:00:00Z", "2026-01-04T00:00:00Z"},
		{"0 0 30 2 *", "UTC", "2026-01-01T12:00:00Z", "never comes"},
		{"0 25 * * *", "UTC", "2026-01-01T12:00:00Z", "no cron expression"},
		{"", "UTC", "2026-01-01T12:00:00Z", "no cron expression"},
		{"TZ=UTC 0 8 * * *", "UTC", "2026-01-01T12:00:00Z", "TZ sets the zone"},
	} {
		zone, _ := time.LoadLocation(tc.zone)
		after, _ := time.Parse(time.RFC3339, tc.after)
		next, err := nextCron(tc.expression, zone, after)
		got := next.Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}
