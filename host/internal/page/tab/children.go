package tab

import (
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// holdChildren has new frames and workers wait until the tab listens, so that it hears what they send as they start.
// Shared and service workers belong to no one tab.
var holdChildren = browser.HoldNew("iframe", "worker")

func (t *Tab) listenForChildren(channel *browser.Channel) {
	browser.On(channel, func(event *childAttached) { t.adoptChild(channel, event) })
	browser.On(channel, func(event *target.DetachedFromTargetReply) {
		for _, sessionID := range t.Frames.dropChild(string(event.SessionID)) {
			t.Network.forget(sessionID)
		}
	})
}

func (t *Tab) adoptChild(parent *browser.Channel, event *childAttached) {
	channel := parent.Conn().Channel(string(event.SessionID))
	t.Frames.addChild(parent, channel, event)
	t.Network.handOver(string(event.TargetInfo.TargetID))
	if event.TargetInfo.Type == "iframe" {
		t.listen(channel)
		t.waking.addRenderer(channel)
	} else {
		t.listenForChildren(channel)
		channel.Listen(t.config.OnEvent)
		channel.Send(network.NewEnableArgs().SetMaxTotalBufferSize(0).SetMaxResourceBufferSize(0))
		channel.Send(holdChildren)
	}
	// It starts once every CDP session that holds it has said so. It may answer nothing until then.
	channel.Send(browser.RuntimeRunIfWaitingForDebugger)
}
