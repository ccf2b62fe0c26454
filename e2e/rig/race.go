package rig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Race reports whether the tests run under `go test -race`. The CLI is then built with -race too.
func Race() bool { return buildSetting("-race") == "true" }

// RaceOptions is GORACE for all that a home starts. The detector writes each report to a file at once,
// so a kill loses none. By default it would also sleep for a second at the end of every CLI call.
func RaceOptions() string {
	return "atexit_sleep_ms=0 log_path=" + filepath.Join(scratch, "race")
}

// raceReports returns what the detector found in any process.
func raceReports() error {
	paths, failure := filepath.Glob(filepath.Join(scratch, "race.*"))
	for _, path := range paths {
		report, err := os.ReadFile(path)
		failure = errors.Join(failure, err, fmt.Errorf("the race detector reported in process %s:\n%s", filepath.Ext(path)[1:], report))
	}
	return failure
}
