package dashboard

import (
	"context"
	"slices"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/showing"
)

// maxMessageBytes bounds a paste.
const maxMessageBytes = 8 << 20

// readings are the actions that change nothing, and so may be late.
var readings = []string{"thumbnail", "details", "timeline", "past", "watch", "drawn"}

// message is any from the page. It may hold what the person types, so it is never logged.
type message struct {
	roster.Command
	Pointer pointerInput   `json:"pointer"`
	Key     keyInput       `json:"key"`
	Text    string         `json:"text"`
	Accept  bool           `json:"accept"`
	Index   int            `json:"index"`
	Login   loginInput     `json:"login"`
	Past    pastQuery      `json:"past"`
	Routine routineCommand `json:"routine"`

	Recording showing.Command `json:"recording"`
}

// viewer is one open page. Its messages are handled in order, on one goroutine.
type viewer struct {
	server     *Server
	sessions   *session.Manager
	socket     *websocket.Conn
	outbox     *outbox
	thumbnails *thumbnails
	work       sync.WaitGroup

	stage                               *stage
	closeStage, closeHistory, closePast context.CancelFunc
}

func newViewer(server *Server, socket *websocket.Conn) *viewer {
	sessions, out := server.sessions, newOutbox()
	return &viewer{
		server: server, sessions: sessions, socket: socket, outbox: out, thumbnails: &thumbnails{sessions: sessions, outbox: out},
		closeStage: func() {}, closeHistory: func() {}, closePast: func() {},
	}
}

func (v *viewer) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer v.work.Wait()
	defer cancel()
	context.AfterFunc(ctx, func() { v.socket.Close() })
	defer v.sessions.Inbox().Attend("")()
	v.work.Go(func() {
		defer cancel()
		v.outbox.deliver(ctx, v.socket)
	})
	v.work.Go(func() { publish(ctx, v.sessions, v.outbox) })
	v.work.Go(func() { v.publishRoutines(ctx) })
	v.work.Go(func() { v.publishRecording(ctx) })
	v.socket.SetReadLimit(maxMessageBytes)
	for {
		var next message
		if v.socket.ReadJSON(&next) != nil {
			return
		}
		v.handle(ctx, next)
	}
}

func (v *viewer) handle(ctx context.Context, m message) {
	if err := roster.CheckOnTime(m.PressedAt); err != nil && !slices.Contains(readings, m.Action) {
		v.report(err)
		v.noteRan(m.Routine)
		return
	}
	switch m.Action {
	case "ping":
		v.outbox.put("pong", roster.NewPong())
	case "thumbnail":
		v.work.Go(func() { v.thumbnails.send(ctx, m.Session) })
	case "details":
		if details, found := roster.DetailsOf(v.sessions, m.Ask); found {
			v.outbox.put("details "+m.Ask, details)
		}
	case "timeline":
		v.closeHistory()
		if m.Session != "" {
			ctx, v.closeHistory = context.WithCancel(ctx)
			v.work.Go(func() { v.report(followSteps(ctx, v.sessions, m.Session, v.outbox)) })
		}
	case "past":
		v.closePast()
		ctx, v.closePast = context.WithCancel(ctx)
		v.work.Go(func() { v.report(followPast(ctx, v.sessions, m.Past, v.outbox)) })
	case "recording":
		v.work.Go(func() { v.record(ctx, m.Recording) })
	case "routine":
		v.handleRoutine(m.Routine)
	case "watch":
		v.watch(ctx, m.Session, m.Target)
	case "drawn", "pointer", "key", "text", "dialog", "address", "choose", "login":
		if v.stage != nil {
			v.stage.handle(m)
		}
	default:
		if m.Waits() {
			v.work.Go(func() { v.report(m.Run(ctx, v.sessions)) })
		} else {
			v.report(m.Run(ctx, v.sessions))
		}
	}
}

// watch puts a tab on the stage, or with "" clears it.
func (v *viewer) watch(ctx context.Context, sessionID, targetID string) {
	v.closeStage()
	v.stage = nil
	owner, err := v.sessions.Get(sessionID)
	if err != nil {
		return // the next state says that it has ended
	}
	ctx, v.closeStage = context.WithCancel(ctx)
	shown := &stage{session: owner, targetID: targetID, outbox: v.outbox, ctx: ctx, work: &v.work}
	v.stage = shown
	v.work.Go(func() { shown.run(ctx) })
}

func (v *viewer) report(err error) {
	if failure := fault.From(err); failure != nil && failure.Code != fault.Cancelled {
		v.outbox.put("failure", object{"type": "failure", "text": failure.Cause})
	}
}
