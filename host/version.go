package host

import (
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/internal/version"
)

// Version returns this build's version.
func Version() string { return version.Number }

// admitVersion turns away a newer client, which then asks this daemon to
// retire. Whatever helps the user to make way for the new one stays open.
func admitVersion(method, clientVersion string) error {
	newer := rpc.IsNewer(clientVersion, version.Build())
	switch {
	case !newer && method == "daemon.retire":
		return fault.New(fault.VersionMismatch, "the daemon (%s) makes way only for a newer client", version.Build()).
			Then("run `webhelm doctor` to see which part is out of date")
	case newer && !slices.Contains([]string{"daemon.retire", "daemon.stop", "session.list", "session.stop"}, method):
		return rpc.TurnAway(version.Build(), clientVersion)
	}
	return nil
}
