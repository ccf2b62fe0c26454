package chatgpt

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	defaultAnswerWait = 300 // seconds
	maxAnswerWait     = 24 * 60 * 60
)

// Turn is a message for a saved conversation. It can be stored as JSON.
type Turn struct {
	Origin    string `json:"origin"`
	ThreadID  string `json:"thread_id"`
	ProjectID string `json:"project_id,omitempty"`
	Message   string `json:"message"`
}

// TurnOrder is the config of new-turn.
type TurnOrder struct {
	Turn
	IdempotencyKey string
	Sync           bool
	// Patience holds the timeouts of a sync send.
	Patience Patience
}

// ReadTurn checks the config of new-turn. Mode is the one given beside the
// config, if any, and inSession says whether the caller named a session.
func ReadTurn(request site.Request, mode string, inSession bool) (TurnOrder, error) {
	values := request.Config()
	config := shape.Lenient("", values)
	order := TurnOrder{Sync: readMode(config, values, mode) == "sync"}
	if err := site.Invalid(config.Issues()); err != nil {
		return order, err
	}
	switch {
	case order.Sync && !inSession:
		return order, fault.New(fault.InvalidConfig, "mode sync sends in the caller's session").Then("add --session-id, or use mode async")
	case !order.Sync && (inSession || request.URL != "" || config.Has("session_id") || config.Has("session_name")):
		return order, fault.New(fault.InvalidConfig, "mode async sends later, in a session of its own").
			Then("leave out --session-id and --url, or use mode sync")
	}

	config.Require("message")
	order.Message = config.Text("message", maxPromptChars)
	if order.Message != "" && isBlank(order.Message) {
		config.Fail("message", "must not be only white space")
	}
	order.ProjectID = config.Match("project_id", "letters, digits, - and _", isProjectID)
	order.IdempotencyKey = config.String("idempotency_key")
	if order.IdempotencyKey == "" {
		order.IdempotencyKey = uuid.NewString()
	}
	seconds := config.Positive("wait_timeout", defaultAnswerWait, maxAnswerWait)
	order.Patience = Patience{Answer: time.Duration(seconds * float64(time.Second)), Ready: readyTimeout}
	if err := site.Invalid(config.Issues()); err != nil {
		return order, err
	}

	thread, _ := values["thread_id"].(string)
	order.ThreadID = strings.ToLower(strings.TrimSpace(thread))
	if !isUUID(order.ThreadID) {
		return order, fault.New(fault.InvalidThreadID, "thread_id is required, and must be a UUID").
			Then("use what follows /c/ in the conversation's address")
	}
	var err error
	order.Origin, err = originOf(request)
	return order, err
}

func readMode(config *shape.Object, values map[string]any, flag string) string {
	if _, given := values["sync"]; given {
		config.Fail("sync", `is not a key; set mode to "async" or "sync"`)
	}
	mode := config.OneOf("mode", flag, "async", "sync")
	value, given := values["mode"]
	switch {
	case given && value == nil, flag != "" && flag != "async" && flag != "sync":
		config.Fail("mode", `must be "async" or "sync"`)
	case flag != "" && mode != flag:
		config.Fail("mode", "is %s in the config, and --mode says %s", mode, flag)
	}
	return mode
}

func isProjectID(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", r)
	})
}

func (t Turn) place() place { return place{projectSegment(t.ProjectID), t.ThreadID} }

// URL returns the conversation's address.
func (t Turn) URL() string { return t.Origin + t.place().path() }

// Receipt is the proof that a turn was sent.
type Receipt struct {
	ThreadURL     string  `json:"thread_url"`
	UserMessageID *string `json:"user_message_id"`
	VerifiedBy    string  `json:"verified_by"`
}

// Send sends the turn once. If it fails after calling BeforeSend, the message
// may have been sent.
func (t Turn) Send(ctx context.Context, visit site.Visit, timeouts Patience) (Receipt, error) {
	tab := newTab(visit, t.Origin)
	// Loading a conversation that is already open would lose a draft in it.
	if state, err := tab.read(ctx); err != nil || !t.place().isAt(t.Origin, state.URL) || len(state.Drafts) == 0 {
		if err := tab.open(ctx, t.place().path()); err != nil {
			return Receipt{}, err
		}
	}
	sent, err := tab.send(ctx, t.place(), t.Message, timeouts)
	if fault.CodeOf(err) == fault.ConversationBusy {
		return Receipt{}, err // an ordinary state, and no picture is needed of it
	} else if err != nil {
		return Receipt{}, visit.WithScreenshot(ctx, err)
	}
	return Receipt{ThreadURL: sent.url, UserMessageID: site.OrNull(sent.messageID), VerifiedBy: "user-turn"}, nil
}
