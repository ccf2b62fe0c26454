package harness

import (
	"github.com/webhelm/webhelm/host/internal/runner"
	"github.com/webhelm/webhelm/platforms"
)

const (
	scriptInvalid      = "SCRIPT_INVALID"
	scriptUnsupported  = "SCRIPT_UNSUPPORTED"
	scriptAuthRequired = "SCRIPT_AUTH_REQUIRED"

	maxConversations = 1000
)

// script is an execution script that has passed every check.
type script struct {
	mode, id string
	schedule schedule
	platform runner.Platform
	action   string
	plan     platforms.Plan
}

// Rejection is the result for a script that is not run.
type Rejection struct {
	Status string            `json:"status"`
	Code   string            `json:"code"`
	Issues []platforms.Issue `json:"issues"`
}

func reject(code string, issues ...platforms.Issue) (script, *Rejection) {
	return script{}, &Rejection{Status: "rejected", Code: code, Issues: issues}
}

// parseScript makes its checks in a fixed order, and the first that fails decides.
func parseScript(value any, catalog runner.Catalog) (script, *Rejection) {
	root := platforms.Strict(value)
	root.Require("version", "execution", "task")
	root.OneOf("version", "", "1")
	s := readExecution(root.Object("execution"))
	destructive := root.Object("authorization").Bool("destructive", false)
	adapter, task := readTask(root.Object("task"))
	if issues := root.Issues(); len(issues) > 0 {
		return reject(scriptInvalid, issues...)
	}
	if s.mode == "interval" && s.id == "" {
		return reject(scriptInvalid, platforms.Issue{Path: "execution.id", Reason: "is required for an interval"})
	}

	var err error
	s.platform, err = catalog.Find(adapter)
	if err != nil {
		return reject(scriptUnsupported, platforms.Issue{Path: "task.adapter", Reason: reason(err)})
	}
	if err := s.platform.Offers(task.Action); err != nil {
		return reject(scriptUnsupported, platforms.Issue{Path: "task.action", Reason: reason(err)})
	}
	if task.Action == "cleanup" && s.mode == "interval" {
		return reject(scriptUnsupported, platforms.Issue{Path: "task.action", Reason: "cleanup runs only once; give a trigger task.retention instead"})
	}
	var issues []platforms.Issue
	s.plan, issues = s.platform.Compile(task)
	if len(issues) > 0 {
		return reject(scriptInvalid, issues...)
	}
	if task.Action == "cleanup" && task.Input["apply"] == true && !destructive {
		return reject(scriptAuthRequired, platforms.Issue{Path: "authorization.destructive", Reason: "must be true for a cleanup that deletes"})
	}
	s.action = task.Action
	return s, nil
}

func readExecution(execution *platforms.Object) script {
	execution.Require("mode")
	s := script{mode: execution.OneOf("mode", "", "once", "interval"), schedule: schedule{Type: "manual", RunOnStart: true}}
	if s.mode != "once" { // with a wrong mode, the keys of an interval are not issues of their own
		s.id = execution.Match("id", nameRule, isName)
		s.schedule = readSchedule(execution, s.mode)
	} else if execution.Has("id") {
		execution.Fail("id", "is not allowed for mode once")
	}
	return s
}

func readTask(object *platforms.Object) (adapter string, task platforms.Task) {
	object.Require("adapter", "action")
	retention := object.Object("retention")
	retention.Require("maxConversations")
	task.Target, _ = object.Value("target")
	task.Action, task.Input = object.Text("action", maxNameChars), object.Map("input")
	task.MaxConversations = retention.Int("maxConversations", 1, maxConversations)
	return object.Text("adapter", maxNameChars), task
}
