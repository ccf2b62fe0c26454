package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
)

const scriptShape = `{version:"1", execution:{mode:"once"}|{mode:"interval",id,intervalMinutes,runOnStart?}, authorization?:{destructive}, ` +
	`task:{adapter,action,target?,input?,retention?:{maxConversations}}}. generic open: input {url,waitForSelector?}. ` +
	`chatgpt list_projects; trigger: target {project:{mode:"none"}|{mode:"existing",name,requiredSourceName?}, ` +
	`conversation:{mode:"new"}|{mode:"reuse",id}}, input {prompt}; cleanup: target {project}, input {apply?}.`

const configShape = `{name, adapter, defaultAction?, browser?:{channel,headless,startMinimized,startUrl}, ` +
	`schedule?:{type:"manual"|"interval",intervalMinutes,runOnStart}, runPolicy?:{leaseMinutes,busyRetryMinutes}, adapterConfig?}`

// tools lists the most used first.
func (s *server) tools() []tool {
	var core, others []tool
	for _, t := range slices.Concat([]tool{s.stepsTool()}, s.browserTools(), []tool{describeTool()}, s.sessionTools(), s.harnessTools()) {
		if t.core {
			core = append(core, t)
		} else if !s.options.CoreTools {
			others = append(others, t)
		}
	}
	return append(core, others...)
}

func (s *server) harnessTools() []tool {
	name := typed("string")
	harness := func(operation string, effect effect, description string, properties schema, required ...string) tool {
		return tool{
			name: "harness_" + operation, description: description, effect: effect,
			properties: properties, required: required, ignored: []string{"workspaceId"},
			call: func(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
				args.set("trust_profiles", s.options.TrustProfiles)
				var result json.RawMessage
				err := daemon.Call(ctx, "harness."+operation, args, &result)
				return objectResult(result), err
			},
		}
	}
	return []tool{
		harness("execute", destroys, "Run a script once, or at an interval, in a profile that keeps its login.",
			schema{"script": described("object", scriptShape)}, "script"),
		harness("init", destroys, "Create a profile or replace its config.", schema{"config": described("object", configShape)}, "config"),
		harness("list", reads, "List the profiles.", schema{}),
		harness("bootstrap", destroys, "Open or close a window in which the person logs in to a profile.",
			schema{"name": name, "operation": schema{"type": "string", "enum": []string{"open", "close"}}}, "name"),
		harness("run", destroys, "Run an action in a profile. force ignores a trigger's cooldown.",
			schema{"name": name, "action": typed("string"), "args": typed("object"), "force": typed("boolean")}, "name"),
		harness("start", destroys, "Start running a profile at its interval.", schema{"name": name}, "name"),
		harness("status", reads, "Show a profile's state and config.", schema{"name": name}, "name"),
		harness("stop", adds, "Stop a profile's schedule. Its login is kept.", schema{"name": name}, "name"),
	}
}

func (s *server) sessionTools() []tool {
	text := typed("string")
	return []tool{
		{
			name: "platform_run", effect: destroys, call: s.runPlatform,
			session: func(args arguments) (string, bool) { return args.text("session_id"), args.text("session_id") != "" },
			description: "Run a site action, in a session of its own or in session_id: generic open; chatgpt list_projects, trigger, " +
				"cleanup, new-turn {thread_id,message,mode?}; wechat-channels post, manage; or the user's own.",
			properties: schema{"platform": text, "action": text, "config": typed("object"), "url": text, "session_id": text},
			required:   []string{"platform", "action"},
		},
		{
			name: "session_start", effect: destroys, call: s.startSession, session: s.startOrder,
			description: "Open another session. Give its session_id to the calls that are meant for it.",
			properties: schema{
				"url": text, "browser": described("string", "managed or personal"), "name": described("string", "works as session_id"),
				"look": lookProperty(false),
			},
		},
		{
			name: "session_stop", effect: destroys, core: true, call: s.stopSession, session: namedOrDefault,
			description: "Close a session's tabs.", properties: schema{"session_id": text},
		},
	}
}

func (s *server) runPlatform(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
	id, err := args.take("session_id")
	if err != nil {
		return nil, err
	}
	if id != "" {
		in, err := s.sessions.use(ctx, daemon, id, s.options.Browser)
		if err != nil {
			return nil, err
		}
		in.withdrawHelp()
		id = in.id
	}
	args.set("session_id", id)
	args.set("browser", s.options.Browser)
	var envelope json.RawMessage
	if err := daemon.Call(ctx, "platform.run", args, &envelope); err != nil {
		return nil, err
	}
	var run struct{ Result struct{ OK bool } }
	err = json.Unmarshal(envelope, &run)
	result := objectResult(envelope)
	result.IsError = !run.Result.OK
	if s.folder != nil {
		s.folder.offerIn(ctx, result, envelope)
	}
	return result, err
}

// startOrder puts a start before the calls that may go to its session.
func (s *server) startOrder(args arguments) (string, bool) {
	name := args.text("name")
	return name, name != "" || !s.sessions.hasDefault()
}

func (s *server) startSession(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
	url, badURL := args.take("url")
	browser, badBrowser := args.take("browser")
	name, badName := args.take("name")
	looks, badLook := args.takeBool("look", false)
	if err := cmp.Or(badURL, badBrowser, badName, badLook); err != nil {
		return nil, err
	}
	if name != "" {
		// The daemon may not know the name, and a second session would take the first one's calls.
		if _, running := s.sessions.find(name); running {
			return nil, fault.New(fault.InvalidArgument, "a session named %s exists already", name).Then("choose another name, or call session_stop first")
		}
	}
	started, err := startBound(ctx, daemon, client.StartOptions{
		URL: url, Browser: cmp.Or(browser, s.options.Browser), Name: name, Look: looks, Agent: clientName(ctx),
	})
	if err != nil {
		return nil, err
	}
	s.sessions.add(started.SessionID, cmp.Or(name, started.SessionID))
	withLook := started
	started.Look = ""
	result, err := encoded(started, nil)
	// A client passes on either the blocks or the structured content, so the look is in both.
	addText(result, withLook.Look)
	result.StructuredContent = withLook
	return result, err
}

func (s *server) stopSession(ctx context.Context, daemon *client.Client, args arguments) (*sdk.CallToolResult, error) {
	idOrName, err := args.take("session_id")
	if err != nil {
		return nil, err
	}
	found, _ := s.sessions.find(idOrName)
	if found == nil && idOrName == "" {
		return nil, fault.New(fault.UnknownSession, "this connection has no default session to stop").Then("give session_id")
	}
	if found == nil {
		return nil, notOwned(idOrName)
	}
	stopped, err := daemon.StopSession(ctx, found.id)
	if err == nil {
		s.sessions.ended(found)
	}
	return encoded(stopped, err)
}

func encoded(value any, err error) (*sdk.CallToolResult, error) {
	if err != nil {
		return nil, err
	}
	object, err := json.Marshal(value)
	return objectResult(object), err
}
