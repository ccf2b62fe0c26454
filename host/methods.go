package host

import "github.com/webhelm/webhelm/host/internal/rpc"

// methods is the one table of RPC methods.
func (d *daemon) methods() map[string]rpc.Handler {
	return map[string]rpc.Handler{
		"status":      rpc.Method(d.status),
		"daemon.stop": rpc.Method(d.stopDaemon),
	}
}
