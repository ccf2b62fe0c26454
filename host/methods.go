package host

import (
	"time"

	"github.com/webhelm/webhelm/host/internal/rpc"
	"github.com/webhelm/webhelm/internal/express"
)

// methods is the one table of RPC methods.
func (d *daemon) methods() map[string]rpc.Handler {
	return map[string]rpc.Handler{
		"status":        rpc.Method(d.status),
		"daemon.stop":   rpc.Method(d.stopDaemon),
		"daemon.retire": rpc.Method(d.retire),
		"doctor":        rpc.Method(d.doctor),
		"dashboard":     rpc.Method(d.openDashboard),

		"extension.connect": rpc.Hijack(d.serveExtension),

		"ensureWorkspace": rpc.Method(d.ensureWorkspace),
		"deleteWorkspace": rpc.Method(d.deleteWorkspace),

		"watch":        rpc.Method(d.watch),
		"inbox.list":   rpc.Method(d.listInbox),
		"inbox.answer": rpc.Method(d.answerInbox),

		"identity.list":   rpc.Method(d.listIdentities),
		"identity.delete": rpc.Method(d.deleteIdentity),

		express.Method: rpc.Hijack(d.serveExpress),

		"session.start":   rpc.Method(d.startSession),
		"session.list":    rpc.Method(d.listSessions),
		"session.stop":    rpc.Method(d.stopSession),
		"session.log":     rpc.Method(d.sessionLog),
		"session.report":  rpc.Method(d.reportSession),
		"session.call":    rpc.Method(d.callHelper),
		"session.exec":    rpc.Method(d.execScript),
		"helper.describe": rpc.Method(describeHelper),

		"secret.set":    rpc.Method(d.setSecret),
		"secret.list":   rpc.Method(d.listSecrets),
		"secret.delete": rpc.Method(d.deleteSecret),

		"platform.list":    rpc.Method(d.listPlatforms),
		"platform.profile": rpc.Method(d.platformProfile),
		"platform.run":     rpc.Method(d.runPlatform),
		"queue.list":       rpc.Method(d.listQueue),
		"queue.resolve":    rpc.Method(d.resolveQueueItem),

		"routine.save":   rpc.Method(d.saveRoutine),
		"routine.run":    rpc.Method(d.runRoutine),
		"routine.list":   rpc.Method(d.listRoutines),
		"routine.show":   rpc.Method(d.showRoutine),
		"routine.delete": rpc.Method(d.deleteRoutine),
		"routine.runs":   rpc.Method(d.listRoutineRuns),

		"harness.execute":   within(120*time.Second, d.executeScript),
		"harness.init":      within(120*time.Second, d.initProfile),
		"harness.list":      within(30*time.Second, d.listProfiles),
		"harness.bootstrap": within(60*time.Second, d.bootstrapProfile),
		"harness.run":       within(120*time.Second, d.runProfile),
		"harness.start":     within(30*time.Second, d.startSupervisor),
		"harness.status":    within(30*time.Second, d.profileStatus),
		"harness.stop":      within(30*time.Second, d.stopSupervisor),

		"routine.each":       rpc.Method(d.runEach),
		"routine.schedule":   rpc.Method(d.scheduleRoutine),
		"routine.schedules":  rpc.Method(d.listSchedules),
		"routine.unschedule": rpc.Method(d.unscheduleRoutine),

		"session.endpoint": rpc.Method(d.sessionEndpoint),
		"session.export":   rpc.Method(d.exportSession),
		"pipeline.check":   rpc.Method(checkPipeline),
		"pipeline.run":     rpc.Method(d.runPipeline),
		"pipeline.nodes":   rpc.Method(pipelineNodes),
		"pipeline.schema":  rpc.Method(pipelineSchema),
		"agent.run":        rpc.Method(d.runAgent),
		"agent.control":    rpc.Method(d.controlAgent),
		"agent.reply":      rpc.Method(d.replyToAgent),
		"agent.show":       rpc.Method(d.showConversation),
		"agent.list":       rpc.Method(d.listConversations),
	}
}
