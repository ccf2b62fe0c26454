package host

import "github.com/webhelm/webhelm/host/internal/rpc"

// methods is the one table of RPC methods.
func (d *daemon) methods() map[string]rpc.Handler {
	return map[string]rpc.Handler{
		"status":        rpc.Method(d.status),
		"daemon.stop":   rpc.Method(d.stopDaemon),
		"daemon.retire": rpc.Method(d.retire),
		"doctor":        rpc.Method(d.doctor),

		"ensureWorkspace": rpc.Method(d.ensureWorkspace),
		"deleteWorkspace": rpc.Method(d.deleteWorkspace),

		"session.start":   rpc.Method(d.startSession),
		"session.list":    rpc.Method(d.listSessions),
		"session.stop":    rpc.Method(d.stopSession),
		"session.log":     rpc.Method(d.sessionLog),
		"session.call":    rpc.Method(d.callHelper),
		"session.exec":    rpc.Method(d.execScript),
		"helper.describe": rpc.Method(describeHelper),
	}
}
