package rpc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// turnedAway begins the cause of TurnAway's error. Released daemons use the same words.
const turnedAway = "the daemon is version "

// TurnAway is a daemon's answer to a newer client, whose request it has not run.
func TurnAway(daemon, client string) error {
	return fault.New(fault.VersionMismatch, turnedAway+"%s and the client %s", daemon, client).Then("run `webhelm daemon stop`")
}

// WasTurnedAway tells TurnAway's error from a mismatch that a running call met, such as the extension's.
func WasTurnedAway(err error) bool {
	return fault.CodeOf(err) == fault.VersionMismatch && strings.HasPrefix(fault.From(err).Cause, turnedAway)
}

// IsNewer compares two dotted versions. An empty one is older than any other.
func IsNewer(a, b string) bool { return slices.Compare(versionNumbers(a), versionNumbers(b)) > 0 }

func versionNumbers(text string) []int {
	release, _, _ := strings.Cut(strings.TrimPrefix(text, "v"), "-")
	var numbers []int
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}
