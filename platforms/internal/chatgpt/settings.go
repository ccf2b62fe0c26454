package chatgpt

import (
	"strings"

	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	maxNameChars   = 256
	maxPromptChars = 200_000
	maxRetained    = 1000
)

// settings is a profile's adapterConfig.
type settings struct {
	Project struct {
		Enabled            bool   `json:"enabled"`
		Name               string `json:"name,omitempty"`
		RequiredSourceName string `json:"requiredSourceName,omitempty"`
	} `json:"project"`
	Conversation struct {
		NewChatEachRun bool   `json:"newChatEachRun"`
		ConversationID string `json:"conversationId,omitempty"`
	} `json:"conversation"`
	Cleanup struct {
		Enabled          bool `json:"enabled"`
		MaxConversations int  `json:"maxConversations,omitempty"`
	} `json:"cleanup"`
	Trigger struct {
		Prompt string `json:"prompt,omitempty"`
	} `json:"trigger"`
}

func checkSettings(config *shape.Object) any { return readSettings(config) }

func readSettings(config *shape.Object) settings {
	var s settings
	project := config.Object("project")
	s.Project.Enabled = project.Bool("enabled", false)
	s.Project.Name = project.Text("name", maxNameChars)
	s.Project.RequiredSourceName = project.Text("requiredSourceName", maxNameChars)
	if s.Project.Enabled {
		project.Require("name")
	} else if s.Project.RequiredSourceName != "" {
		project.Fail("requiredSourceName", "needs project.enabled to be true")
	}

	conversation := config.Object("conversation")
	s.Conversation.NewChatEachRun = conversation.Bool("newChatEachRun", true)
	s.Conversation.ConversationID = conversation.Match("conversationId", "a UUID", isUUID)
	if !s.Conversation.NewChatEachRun {
		conversation.Require("conversationId")
	}

	cleanup := config.Object("cleanup")
	s.Cleanup.Enabled = cleanup.Bool("enabled", false)
	s.Cleanup.MaxConversations = cleanup.Int("maxConversations", 1, maxRetained)
	if s.Cleanup.Enabled {
		cleanup.Require("maxConversations")
		if !s.Project.Enabled {
			cleanup.Fail("enabled", "needs project.enabled to be true")
		}
	}

	s.Trigger.Prompt = config.Object("trigger").Text("prompt", maxPromptChars)
	return s
}

// reused returns the conversation that every run writes to, or "".
func (s settings) reused() string {
	if s.Conversation.NewChatEachRun {
		return ""
	}
	return strings.ToLower(s.Conversation.ConversationID)
}

// compile checks a script's target, then its input, then its retention.
func compile(task site.Task) (site.Plan, []shape.Issue) {
	input := shape.Strict("task.input", task.Input)
	if task.Action == "list-projects" {
		return site.Plan{}, input.Issues()
	}
	target := shape.Strict("task.target", task.Target)
	plan := site.Plan{Settings: map[string]any{}}
	if task.Action == "cleanup" {
		target.Require("project")
		plan.Settings["project"] = readProjectTarget(target.Object("project"), false)
		plan.Args = map[string]any{"apply": input.Bool("apply", false)}
	} else {
		target.Require("project", "conversation")
		input.Require("prompt")
		plan.Settings["project"] = readProjectTarget(target.Object("project"), true)
		plan.Settings["conversation"] = readConversationTarget(target.Object("conversation"))
		plan.Settings["trigger"] = map[string]any{"prompt": input.Text("prompt", maxPromptChars)}
	}
	for _, issues := range [][]shape.Issue{target.Issues(), input.Issues()} {
		if len(issues) > 0 {
			return plan, issues
		}
	}
	if task.Action == "trigger" && task.MaxConversations > 0 {
		if plan.Settings["project"] == nil {
			return plan, []shape.Issue{{Path: "task.retention", Reason: "needs an existing Project as the target"}}
		}
		plan.Settings["cleanup"] = map[string]any{"enabled": true, "maxConversations": task.MaxConversations}
	}
	return plan, nil
}

// readProjectTarget returns the project settings, or nil for no Project.
func readProjectTarget(project *shape.Object, forTrigger bool) any {
	modes := []string{"existing"}
	if forTrigger {
		modes = append(modes, "none")
	}
	project.Require("mode")
	mode := project.OneOf("mode", "", modes...)
	if mode == "none" {
		return nil
	}
	if mode == "existing" {
		project.Require("name")
	}
	chosen := map[string]any{"enabled": true, "name": project.Text("name", maxNameChars)}
	if forTrigger && project.Has("requiredSourceName") {
		chosen["requiredSourceName"] = project.Text("requiredSourceName", maxNameChars)
	}
	return chosen
}

func readConversationTarget(conversation *shape.Object) any {
	conversation.Require("mode")
	mode := conversation.OneOf("mode", "", "new", "reuse")
	if mode == "new" {
		return nil
	}
	if mode == "reuse" {
		conversation.Require("id")
	}
	return map[string]any{"newChatEachRun": false, "conversationId": conversation.Match("id", "a UUID", isUUID)}
}
