package host

import (
	"slices"
	"strconv"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/internal/version"
)

// Version returns this build's version.
func Version() string { return version.Number }

// admitVersion turns away a newer client, which then asks this daemon to
// retire. Whatever helps the user to make way for the new one stays open.
func admitVersion(method, clientVersion string) error {
	if clientVersion == "" || clientVersion == Version() || !isNewer(clientVersion, Version()) ||
		slices.Contains([]string{"daemon.retire", "daemon.stop", "session.list", "session.stop"}, method) {
		return nil
	}
	return fault.New(fault.VersionMismatch, "the daemon is version %s and the client %s", Version(), clientVersion).
		Then("run `webhelm daemon stop`")
}

func isNewer(a, b string) bool { return slices.Compare(versionNumbers(a), versionNumbers(b)) > 0 }

func versionNumbers(text string) []int {
	release, _, _ := strings.Cut(strings.TrimPrefix(text, "v"), "-")
	var numbers []int
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}
