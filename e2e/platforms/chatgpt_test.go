package platforms_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/e2e/rig"
)

const awkwardPrompt = "First  line with <b>tags</b> & \"quotes\"\n\n\n    indented 繁體 😀\n\ttabbed \nlast\n"

func TestChatGPT(t *testing.T) {
	t.Parallel()
	h := newHome(t, rig.Headless)
	triggerCases(t, h)
	syncTurnCases(t, h)
	projectCases(t, h)
	cleanupCases(t, h)
}

func triggerCases(t *testing.T, h *rig.Home) {
	long := strings.Repeat("A long line of a long prompt.\n", 400) + "The end."
	longest := strings.Repeat(strings.Repeat("word ", 18)+"\n\n  <end.>\n", 1980) + strings.Repeat("x", 20)
	code := strings.Repeat("Please look at this. ", 4) + "\n```go\nfunc main() {}\n```\n" + strings.Repeat("What does it do? ", 5)
	for name, tc := range map[string]struct {
		quirks quirks
		prompt string
	}{
		"late hydration":            {quirks{HydrateMs: 1500, Overlay: true}, awkwardPrompt},
		"role, label and headings":  {quirks{Composer: "role", Send: "label", Turns: "heading"}, awkwardPrompt},
		"current markup":            {quirks{Send: "current", Turns: "current"}, awkwardPrompt},
		"markdown, submit, no ids":  {quirks{Composer: "markdown", Send: "submit", Turns: "anonymous"}, awkwardPrompt},
		"lexical with a code block": {quirks{Composer: "lexical"}, code},
		"the longest prompt":        {quirks{}, longest},
		"the longest in a textarea": {quirks{Composer: "textarea"}, longest},
		"textarea":                  {quirks{Composer: "textarea"}, awkwardPrompt},
		"folded and refolding":      {quirks{Refolds: 3, Chinese: true}, long},
	} {
		rig.Beside(t, "trigger sends once/"+name, func(t *testing.T) {
			site := newChatSite(t, tc.quirks)
			r := as(t, h, site.env()).platform("chatgpt", "trigger", object{"prompt": tc.prompt}).ok()
			equal(t, "received", site.sends(), []sent{{Text: tc.prompt}})
			id := site.chats[0].ID
			r.has(object{"result.status": "triggered", "result.submissionState": "submitted", "result.conversationId": id, "result.url": site.origin + "/c/" + id})
		})
	}

	for name, tc := range map[string]struct {
		quirks quirks
		code   string
	}{
		"draft":         {quirks{Draft: "my own words"}, "send_not_ready"},
		"two composers": {quirks{TwoComposers: true}, "composer_not_found"},
		"disabled send": {quirks{SendDisabled: true}, "send_not_ready"},
		"covered send":  {quirks{CoverAll: true}, "send_not_ready"},
		"garbled input": {quirks{Garble: true}, "composer_input_failed"},
		"logged out":    {quirks{LoggedOut: true}, "authentication_required"},
		"challenge":     {quirks{Challenge: true}, "challenge_required"},
	} {
		rig.Beside(t, "trigger is unavailable/"+name, func(t *testing.T) {
			site := newChatSite(t, tc.quirks)
			r := as(t, h, site.env()).platform("chatgpt", "trigger", object{"prompt": "secret -- plan"}).fails(tc.code)
			r.has(object{"result.status": "unavailable", "result.submissionState": "not_sent", "result.reason": "PRE_SEND_NOT_READY",
				"result.retryable": true, "result.diagnostic.code": tc.code})
			equal(t, "received", site.sends(), nil)
			equal(t, "the prompt is quoted", strings.Contains(r.stdout+r.stderr, "secret"), false)
		})
	}

	for name, tc := range map[string]struct {
		quirks         quirks
		prompt, reason string
	}{
		"no turn":         {quirks{Swallow: true}, "hello", "SEND_OUTCOME_UNKNOWN"},
		"a prefix":        {quirks{Refolds: 4}, long, "SEND_OUTCOME_UNKNOWN"},
		"provisional URL": {quirks{NeverSaved: true}, "hello", "CONVERSATION_ID_NOT_CONFIRMED"},
	} {
		rig.Beside(t, "trigger is ambiguous/"+name, func(t *testing.T) {
			site := newChatSite(t, tc.quirks)
			as(t, h, site.env()).platform("chatgpt", "trigger", object{"prompt": tc.prompt}).fails("submission_unverified").
				has(object{"result.status": "ambiguous", "result.submissionState": "unknown", "result.reason": tc.reason, "result.retryable": false})
			equal(t, "received", site.sends(), []sent{{Text: tc.prompt}})
		})
	}
}

func syncTurnCases(t *testing.T, h *rig.Home) {
	rig.Beside(t, "sync waits for the answer, and sends once for a key", func(t *testing.T) {
		site := newChatSite(t, quirks{GeneratingMs: 1500, Send: "label", Chinese: true})
		// Five turns are shown before and after, and all read alike.
		thread := site.addChat("g-p-a1", "Work", false, "go on", "go on", "go on", "go on", "go on")
		u := as(t, h, site.env())
		id := u.session()
		config := object{"thread_id": thread, "project_id": "g-p-a1", "message": "go on", "mode": "sync", "idempotency_key": uuid.NewString()}
		for range 2 {
			u.platform("chatgpt", "new_turn", config, "--session-id", id).ok().has(object{"action": "new-turn", "result": object{
				"ok": true, "status": "submitted", "mode": "new-turn", "project_id": "g-p-a1", "thread_id": thread,
				"thread_url": site.origin + "/g/g-p-a1/c/" + thread, "verified_by": "user-turn",
				"user_message_id": site.chats[0].Messages[5].ID, "cleanup": object{"caller_owned_session": true},
			}})
		}
		equal(t, "received", site.sends(), []sent{{thread, "g-p-a1", "go on"}})
		u.run("session", "call", id, "page_info").ok().has(object{"url": site.origin + "/g/g-p-a1/c/" + thread})
	})

	for name, tc := range map[string]struct {
		quirks quirks
		code   string
		sends  int
	}{
		"answering, in the current markup": {quirks{GeneratingMs: 600_000, Send: "current"}, "conversation_busy", 0},
		"answering":                        {quirks{GeneratingMs: 600_000}, "conversation_busy", 0},
		"too long":                         {quirks{Notice: "This conversation is too long to continue."}, "conversation_too_long", 0},
		"redirected":                       {quirks{RedirectHome: true}, "thread_redirect_mismatch", 0},
		"HTTP 404":                         {quirks{PageStatus: 404}, "thread_load_failed", 0},
		"HTTP 429":                         {quirks{PageStatus: 429}, "rate_limited", 0},
		"refused":                          {quirks{RateLimit: true}, "rate_limited", 1},
		"shown in part":                    {quirks{Truncate: true}, "submission_unverified", 1},
		"only late old twins":              {quirks{Swallow: true, HistoryMs: 2000}, "submission_unverified", 1},
	} {
		rig.Beside(t, "sync fails/"+name, func(t *testing.T) {
			site := newChatSite(t, tc.quirks)
			u := as(t, h, site.env())
			config := object{"thread_id": site.addChat("", "Work", false, "go on"), "message": "go on", "wait_timeout": 1}
			u.platform("chatgpt", "new-turn", config, "--mode", "sync", "--session-id", u.session()).
				fails(tc.code).has(object{"result.ok": false, "result.code": tc.code})
			equal(t, "sends", len(site.sends()), tc.sends)
		})
	}

	for name, tc := range map[string]struct {
		quirks     quirks
		code, left string
	}{
		"its own text":         {quirks{SendDisabled: true}, "send_not_ready", ""},
		"no draft":             {quirks{Draft: "my own words"}, "send_not_ready", "my own words"},
		"no text that differs": {quirks{Garble: true}, "composer_input_failed", "two —lines"},
	} {
		rig.Beside(t, "a sync that fails takes out "+name, func(t *testing.T) {
			site := newChatSite(t, tc.quirks)
			u := as(t, h, site.env())
			id := u.session()
			u.platform("chatgpt", "new-turn", object{"thread_id": site.addThread(), "message": "two --\nlines", "mode": "sync"}, "--session-id", id).fails(tc.code)
			left := u.run("session", "call", id, "js", "document.querySelector('#prompt-textarea').textContent").ok().stdout
			equal(t, "the composer", strings.TrimSpace(left), tc.left)
		})
	}

	rig.Beside(t, "sync needs a session that runs", func(t *testing.T) {
		config := object{"thread_id": uuid.NewString(), "message": "hi", "mode": "sync"}
		as(t, h).platform("chatgpt", "new-turn", config, "--session-id", "nobody").fails("session_unavailable")
	})
}

func projectCases(t *testing.T, h *rig.Home) {
	inProject := func(name, source string) object {
		project := object{"enabled": true, "name": name}
		if source != "" {
			project["requiredSourceName"] = source
		}
		return object{"project": project, "prompt": "hello"}
	}
	for name, q := range map[string]quirks{"newer": {HydrateMs: 700}, "older": {OlderProjects: true, Chinese: true}} {
		rig.Beside(t, "projects/"+name, func(t *testing.T) {
			site := newChatSite(t, q)
			names := []string{"Research", "Research notes"}
			for i := range 18 {
				names = append(names, fmt.Sprint("Project ", i))
				site.projects = append(site.projects, project{fmt.Sprint("g-p-n", i), names[i+2]})
			}
			u := as(t, h, site.env())
			u.platform("chatgpt", "list_projects", nil).ok().has(object{"result.projects": names})
			r := u.platform("chatgpt", "trigger", inProject("Project 17", "notes.md")).ok()
			equal(t, "received", site.sends(), []sent{{Project: "g-p-n17", Text: "hello"}})
			r.has(object{"result.url": site.origin + "/g/g-p-n17-saved/c/" + site.chats[0].ID})
		})
	}
	rig.Beside(t, "projects/a wrong target sends nothing", func(t *testing.T) {
		site := newChatSite(t, quirks{})
		site.projects = append(site.projects, project{"g-p-c3", "Research notes"})
		u := as(t, h, site.env())
		u.platform("chatgpt", "trigger", inProject("research", "")).fails("not_found", `"research"`)
		u.platform("chatgpt", "trigger", inProject("Research notes", "")).fails("invalid_config", "ambiguous")
		u.platform("chatgpt", "trigger", inProject("Research", "rules.md")).fails("not_found", `"rules.md"`)
		equal(t, "received", site.sends(), nil)
	})
	rig.Beside(t, "projects/none", func(t *testing.T) {
		site := newChatSite(t, quirks{})
		site.projects = []project{}
		as(t, h, site.env()).platform("chatgpt", "list_projects", nil).ok().has(object{"result.projects": []string{}})
	})
	rig.Beside(t, "projects/unrecognised", func(t *testing.T) {
		site := newChatSite(t, quirks{Unrecognised: true})
		as(t, h, site.env()).platform("chatgpt", "list_projects", nil).fails("unrecognised_markup").showsScreenshot()
	})
}

func cleanupCases(t *testing.T, h *rig.Home) {
	for name, q := range map[string]quirks{"English": {}, "Chinese under an overlay": {Chinese: true, Overlay: true}} {
		rig.Beside(t, "cleanup spares pinned chats/"+name, func(t *testing.T) {
			site := newChatSite(t, q)
			one := site.addChat("g-p-a1", "one", false)
			site.addChat("g-p-a1", "pinned", true)
			site.pinOnMenu = site.addChat("g-p-a1", "pinned meanwhile", false)
			two := site.addChat("g-p-a1", "two", false)
			site.addChat("g-p-b2", "elsewhere", false)
			tally := object{
				"project": "Research", "found": 4, "pinned": 1, "candidates": 3, "deleted": 0, "skipped": 0, "failed": 0,
				"items": []object{{"id": one, "title": "one"}, {"id": site.pinOnMenu, "title": "pinned meanwhile"}, {"id": two, "title": "two"}},
			}
			u := as(t, h, site.env())
			u.platform("chatgpt", "cleanup", object{"projectName": "Research"}).ok().has(object{"result.apply": false, "result.results": []object{tally}})
			equal(t, "deleted by a dry run", site.deletions(), nil)

			tally["deleted"], tally["skipped"] = 2, 1
			u.platform("chatgpt", "cleanup", object{"projects": []string{"Research"}, "apply": true}).ok().has(object{"result.results": []object{tally}})
			equal(t, "deleted", site.deletions(), []string{"one", "two"})
		})
	}
	rig.Beside(t, "cleanup deletes nothing if a name is wrong", func(t *testing.T) {
		site := newChatSite(t, quirks{})
		site.addChat("g-p-a1", "one", false)
		as(t, h, site.env()).platform("chatgpt", "cleanup", object{"projects": []string{"Research", "Nope"}, "apply": true}).fails("not_found")
		equal(t, "deleted", site.deletions(), nil)
	})
	rig.Beside(t, "cleanup tells an empty list from an unknown one", func(t *testing.T) {
		site := newChatSite(t, quirks{UnrecognisedChats: true})
		site.addChat("g-p-a1", "one", false)
		site.addChat("g-p-a1", "two", false)
		u := as(t, h, site.env())
		u.platform("chatgpt", "cleanup", object{"projectName": "Research"}).fails("unrecognised_markup").showsScreenshot()
		u.platform("chatgpt", "cleanup", object{"projectName": "Research notes"}).ok().has(object{"result.results.0.found": 0})
	})
	for name, tc := range map[string]struct {
		reuse   bool
		deleted []string
	}{
		"a new chat":    {false, []string{"chat 10", "chat 9", "chat 8"}},
		"a reused chat": {true, []string{"chat 9", "chat 8"}},
	} {
		rig.Beside(t, "retention makes room for "+name, func(t *testing.T) {
			site := newChatSite(t, quirks{})
			var ids []string
			for i := range 12 {
				ids = append(ids, site.addChat("g-p-a1", fmt.Sprint("chat ", i), i == 11, "earlier"))
			}
			as(t, h, site.env()).platform("chatgpt", "trigger", object{
				"project": object{"enabled": true, "name": "Research"}, "cleanup": object{"enabled": true, "maxConversations": 10},
				"conversation": object{"newChatEachRun": !tc.reuse, "conversationId": ids[10]}, "trigger": object{"prompt": "hello"},
			}).ok()
			equal(t, "deleted", site.deletions(), tc.deleted)
			equal(t, "chats left", len(site.chats), 10)
			equal(t, "sent to the reused chat", site.sends()[0].Chat == ids[10], tc.reuse)
		})
	}
}
