package harness

import (
	"cmp"
	"os"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/settings"
)

// nextCron returns the first moment later than after at which a clock in zone shows a time that expression names.
// A time that daylight saving skips comes when the clock has jumped, and one that it repeats comes once.
func nextCron(expression string, zone *time.Location, after time.Time) (time.Time, error) {
	const form = `give minute, hour, day, month and weekday in quotes, such as "0 8 * * 1-5", or @daily`
	if strings.Contains(expression, "=") || strings.HasPrefix(strings.TrimSpace(expression), "@every") {
		return time.Time{}, fault.New(fault.InvalidArgument, "%.80q names a zone or an interval", expression).Then(form + "; TZ sets the zone")
	}
	times, err := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom).Parse(strings.TrimSpace(expression))
	if err != nil {
		return time.Time{}, fault.New(fault.InvalidArgument, "%.80q is no cron expression: %.200v", expression, err).Then(form)
	}
	for shown := times.Next(clockFace(after, zone)); !shown.IsZero(); shown = times.Next(shown) {
		if next := firstShowing(shown, zone); next.After(after) {
			return next, nil
		}
	}
	return time.Time{}, fault.New(fault.InvalidArgument, "%.80q names a day that never comes", expression).Then(form)
}

// clockFace is what a clock in zone shows, as a time in UTC, where every day has 24 hours.
func clockFace(moment time.Time, zone *time.Location) time.Time {
	_, offset := moment.In(zone).Zone()
	return moment.UTC().Add(time.Duration(offset) * time.Second)
}

// firstShowing returns the first moment at which a clock in zone has reached shown.
func firstShowing(shown time.Time, zone *time.Location) time.Time {
	const widestOffset = 15 * time.Hour
	moment := shown.Add(-widestOffset)
	for clockFace(moment, zone).Before(shown) {
		moment = moment.Add(time.Minute)
	}
	return moment.In(zone)
}

// zoneOf reads the caller's local zone afresh, since a laptop travels while its daemon runs.
func zoneOf(caller settings.Caller) (*time.Location, error) {
	name := strings.TrimPrefix(caller.Get("TZ"), ":")
	if rules, err := os.ReadFile(cmp.Or(name, "/etc/localtime")); err == nil {
		if zone, err := time.LoadLocationFromTZData("Local", rules); err == nil {
			return zone, nil
		}
	}
	zone, err := time.LoadLocation(cmp.Or(name, "Local"))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "TZ is %.80q, which names no time zone known here", name).Then("unset it, or give one such as Europe/Oslo")
	}
	return zone, nil
}
