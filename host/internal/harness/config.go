package harness

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/platforms"
)

const (
	maxNameChars    = 64
	minutesInWeek   = 7 * 24 * 60
	minutesInDay    = 24 * 60
	nameRule        = "1 to 64 characters of A-Z, a-z, 0-9, dot, _ and -, and not . or .."
	browserFileRule = "the path of a browser with its usual file name, such as chrome, chromium, msedge or brave"
)

// Config is a profile's config, with its defaults.
type Config struct {
	Name          string        `json:"name"`
	Adapter       string        `json:"adapter"`
	DefaultAction string        `json:"defaultAction"`
	Browser       browserConfig `json:"browser"`
	Schedule      schedule      `json:"schedule"`
	RunPolicy     struct {
		LeaseMinutes     minutes `json:"leaseMinutes"`
		BusyRetryMinutes minutes `json:"busyRetryMinutes"`
	} `json:"runPolicy"`
	Lifecycle struct {
		ResumePolicy string `json:"resumePolicy"`
	} `json:"lifecycle"`
	AdapterConfig map[string]any `json:"adapterConfig"`
	// SharedBrowser is set for an appointment, to the kind of browser that it uses in place of Browser.
	SharedBrowser *string `json:"sharedBrowser,omitempty"`
}

type browserConfig struct {
	Engine         string `json:"engine"`
	Channel        string `json:"channel,omitempty"`
	Headless       bool   `json:"headless"`
	StartMinimized bool   `json:"startMinimized"`
	Connection     string `json:"connection"`
	CDPURL         string `json:"cdpUrl,omitempty"`
	ExecutablePath string `json:"executablePath,omitempty"`
	UserDataDir    string `json:"userDataDir,omitempty"`
	DebugPort      int    `json:"debugPort,omitempty"`
	StartURL       string `json:"startUrl,omitempty"`
}

type schedule struct {
	Type            string  `json:"type"`
	IntervalMinutes minutes `json:"intervalMinutes,omitempty"`
	RunOnStart      bool    `json:"runOnStart"`
	// Cron and OnFailure are an appointment's.
	Cron      string `json:"cron,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`
}

func (s schedule) repeats() bool { return s.Type != "manual" }

// next returns the time of the run after one that ends now.
func (s schedule) next(caller settings.Caller) (time.Time, error) {
	if s.Type != "cron" {
		return time.Now().Add(s.IntervalMinutes.duration()), nil
	}
	zone, err := zoneOf(caller)
	if err != nil {
		return time.Time{}, err
	}
	return nextCron(s.Cron, zone, time.Now())
}

type minutes float64

func (m minutes) duration() time.Duration { return durations.Minutes(float64(m)) }

// parseConfig checks a config, and returns it with the paths of the keys that it dropped.
func parseConfig(value any, catalog runner.Catalog) (config Config, dropped []string, err error) {
	root := platforms.Lenient(value)
	root.Require("name", "adapter")
	config.Name = root.Match("name", nameRule, isName)
	config.DefaultAction = cmp.Or(root.Text("defaultAction", maxNameChars), "trigger")
	config.Browser = readBrowser(root.Object("browser"))

	timing := root.Object("schedule")
	config.Schedule = readSchedule(timing, timing.OneOf("type", "manual", "manual", "interval"))
	policy := root.Object("runPolicy")
	config.RunPolicy.LeaseMinutes = minutes(policy.Positive("leaseMinutes", 50, minutesInWeek))
	config.RunPolicy.BusyRetryMinutes = minutes(policy.Positive("busyRetryMinutes", 5, minutesInDay))
	config.Lifecycle.ResumePolicy = root.Object("lifecycle").OneOf("resumePolicy", "automatic", "automatic", "manual")

	if adapter := root.Text("adapter", maxNameChars); adapter != "" {
		if platform, err := catalog.Find(adapter); err != nil {
			root.Fail("adapter", "%s", reason(err))
		} else {
			config.Adapter, config.AdapterConfig = platform.Name, platform.Settings(root, "adapterConfig")
		}
	}
	return config, root.Unknown(), platforms.Invalid(root.Issues())
}

func readBrowser(browser *platforms.Object) browserConfig {
	given := func(text string) bool { return text != "" }
	config := browserConfig{
		Engine:         browser.OneOf("engine", "chromium", "chromium"),
		Channel:        browser.OneOf("channel", "", channels()...),
		Headless:       browser.Bool("headless", true),
		StartMinimized: browser.Bool("startMinimized", true),
		Connection:     browser.OneOf("connection", "managed", "managed", "cdp"),
		CDPURL:         browser.URL("cdpUrl", "http", "https", "ws", "wss"),
		ExecutablePath: browser.Match("executablePath", browserFileRule, isBrowserFile),
		UserDataDir:    browser.Match("userDataDir", "a folder's path", given),
		DebugPort:      browser.Int("debugPort", 1024, 65535),
		StartURL:       browser.Match("startUrl", "a URL", isURL),
	}
	if config.Connection == "cdp" {
		browser.Require("cdpUrl")
	}
	return config
}

// readSchedule reads the keys that a profile's schedule and a script's execution share.
func readSchedule(timing *platforms.Object, kind string) schedule {
	if kind == "interval" {
		timing.Require("intervalMinutes")
	}
	return schedule{
		Type:            kind,
		IntervalMinutes: minutes(timing.Positive("intervalMinutes", 0, minutesInWeek)),
		RunOnStart:      timing.Bool("runOnStart", true),
	}
}

// channels lists the browsers in the order in which they are looked for.
func channels() []string { return []string{"chrome", "chromium", "edge", "brave"} }

func isName(text string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"
	return text != "" && len(text) <= maxNameChars && text != "." && text != ".." && strings.Trim(text, allowed) == ""
}

// isBrowserFile keeps a config from naming just any program to run.
func isBrowserFile(path string) bool {
	name := strings.ToLower(filepath.Base(strings.ReplaceAll(path, `\`, "/")))
	name = strings.ReplaceAll(strings.TrimSuffix(name, ".exe"), " ", "-")
	for _, edition := range []string{"-stable", "-beta", "-dev", "-unstable", "-canary", "-nightly", "-for-testing"} {
		name = strings.TrimSuffix(name, edition)
	}
	return slices.Contains([]string{
		"chrome", "google-chrome", "chromium", "chromium-browser", "msedge", "microsoft-edge", "brave", "brave-browser",
	}, name)
}

// reason is an error without its code, for an issue.
func reason(err error) string {
	failure := fault.From(err)
	return strings.TrimPrefix(failure.Error(), string(failure.Code)+": ")
}

func isURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Scheme != "" && (parsed.Host != "" || !strings.HasPrefix(parsed.Scheme, "http"))
}
