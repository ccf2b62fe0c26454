package platforms_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/e2e/rig"
)

const shortPause = "WEBHELM_QUEUE_PAUSE_SECONDS=0.05"

func (u user) enqueue(thread, text string) string {
	u.t.Helper()
	return u.platform("chatgpt", "new-turn", object{"thread_id": thread, "message": text}).ok().text("result.queue_id")
}

func (u user) queueItems(flags ...string) (items []reply) {
	u.t.Helper()
	for _, item := range u.run(append([]string{"platform", "queue", "list"}, flags...)...).ok().at("items").([]any) {
		items = append(items, reply{t: u.t, json: item, stdout: fmt.Sprint(item)})
	}
	return items
}

func (u user) awaitItem(id, state string) (found reply) {
	u.t.Helper()
	rig.Within(u.t, 2*rig.Patience, "the item to be "+state, func() bool {
		items := u.queueItems("--all")
		found = items[slices.IndexFunc(items, func(item reply) bool { return item.text("id") == id })]
		return found.text("state") == state
	})
	return found
}

func TestQueue(t *testing.T) {
	t.Parallel()
	h := newHome(t, rig.Headless)

	rig.Beside(t, "a key is queued once, and a sent item holds its thread", func(t *testing.T) {
		site := newChatSite(t, quirks{})
		u, thread := as(t, h, site.env()), site.addThread()
		config := object{"thread_id": thread, "message": awkwardPrompt, "idempotency_key": uuid.NewString()}
		id := u.platform("chatgpt", "new-turn", config).ok().has(object{
			"result.status": "submitted", "result.verified_by": "durable-queue", "result.state": "QUEUED",
			"result.project_id": nil, "result.user_message_id": nil, "result.thread_url": site.origin + "/c/" + thread,
		}).text("result.queue_id")
		held := u.enqueue(thread, "held for a minute")
		u.awaitItem(id, "SENT").has(object{"attempts": 1, "receipt.user_message_id": site.chats[0].Messages[1].ID})
		u.platform("chatgpt", "new-turn", config).ok().has(object{"result.queue_id": id, "result.state": "SENT"})
		config["message"] = "something else"
		u.platform("chatgpt", "new-turn", config).fails("idempotency_conflict")

		u.awaitItem(u.enqueue(site.addThread(), "another thread"), "SENT")
		u.run("platform", "queue", "resolve", held, "--sent").fails("not_allowed", "QUEUED")
		u.run("platform", "queue", "resolve", held, "--cancel").ok().has(object{"state": "CANCELLED"})
		equal(t, "sends", len(site.sends()), 2)
	})
	rig.Beside(t, "a running answer is waited out", func(t *testing.T) {
		site := newChatSite(t, quirks{GeneratingMs: 600_000})
		u := as(t, h, site.env(), "WEBHELM_QUEUE_PAUSE_SECONDS=2")
		id := u.enqueue(site.addThread(), "next")
		equal(t, "the cause is named", strings.HasPrefix(u.awaitItem(id, "WAITING").text("last_error"), "conversation_busy"), true)
		site.change(func() { site.quirks.GeneratingMs = 0 })
		u.awaitItem(id, "SENT")
		equal(t, "sends", len(site.sends()), 1)
	})
	rig.Beside(t, "a blocked item holds its thread until it is resolved", func(t *testing.T) {
		site := newChatSite(t, quirks{LoggedOut: true})
		u, thread := as(t, h, site.env(), shortPause), site.addThread()
		first, second := u.enqueue(thread, "first"), u.enqueue(thread, "second")
		u.awaitItem(first, "BLOCKED")
		site.change(func() { site.quirks.LoggedOut = false })
		u.awaitItem(u.enqueue(uuid.NewString(), "to a deleted thread"), "BLOCKED")
		equal(t, "sent while blocked", site.sends(), nil)
		u.run("platform", "queue", "resolve", first, "--retry").ok()
		u.awaitItem(second, "SENT")
		equal(t, "received", site.sends(), []sent{{Chat: thread, Text: "first"}, {Chat: thread, Text: "second"}})
	})
	rig.Beside(t, "an uncertain item is not sent again", func(t *testing.T) {
		site := newChatSite(t, quirks{Swallow: true})
		u, thread := as(t, h, site.env(), shortPause), site.addThread()
		first, second := u.enqueue(thread, "first"), u.enqueue(thread, "second")
		u.awaitItem(first, "UNCERTAIN")
		site.change(func() { site.quirks.Swallow = false })
		u.run("platform", "queue", "resolve", first, "--sent").ok().has(object{"state": "SENT", "receipt.verified_by": "resolved"})
		u.awaitItem(second, "SENT")
		equal(t, "received", site.sends(), []sent{{Chat: thread, Text: "first"}, {Chat: thread, Text: "second"}})
	})
	rig.Beside(t, "what is refused is not queued", func(t *testing.T) {
		u, thread := as(t, h), uuid.NewString()
		u.platform("chatgpt", "new-turn", object{"thread_id": thread, "message": "x", "mode": "Sync"}).fails("invalid_config").has(object{"result.ok": false})
		u.platform("chatgpt", "new-turn", object{"thread_id": thread, "message": "x"}, "--allow", "shop.test").fails("host_not_allowed")
		u.platform("chatgpt", "new-turn", object{"thread_id": thread, "message": "x"}, "--writes", "deny").fails("write_denied")
		u.run("platform", "queue", "resolve", thread, "--cancel").fails("unknown_queue_item")
		equal(t, "queued", slices.ContainsFunc(u.queueItems("--all"), func(item reply) bool { return item.text("thread_id") == thread }), false)
	})
}

func TestStoppingWithWorkQueuedLeavesNoBrowser(t *testing.T) {
	t.Parallel()
	h, site := newHome(t, rig.Headless), newChatSite(t, quirks{PageStatus: 503})
	u := as(t, h, site.env(), "WEBHELM_QUEUE_PAUSE_SECONDS=0.001")
	for range 4 {
		u.enqueue(site.addThread(), "never")
	}
	rig.Within(t, 2*rig.Patience, "a second attempt", func() bool { return u.queueItems()[0].number("attempts") > 1 })
	u.run("daemon", "stop", "--browser").ok()
	rig.Eventually(t, "every process to end", func() bool { return len(h.Processes()) == 0 })
}

func TestQueueSurvivesKills(t *testing.T) {
	t.Parallel()
	threads, perThread := 5, 5
	if rig.Exhaustive() {
		perThread = 20
	}
	h, site := newHome(t, rig.Headless), newChatSite(t, quirks{})
	u, random := as(t, h, site.env(), shortPause), rand.New(rand.NewPCG(6, 100))
	arrivals := make(chan struct{}, 2*threads*perThread)
	site.onSend = func() { arrivals <- struct{}{} }
	want := map[string][]string{}
	for range threads {
		want[site.addThread()] = nil
	}
	for n := range perThread {
		for thread := range want {
			want[thread] = append(want[thread], fmt.Sprint("message ", n))
			u.enqueue(thread, want[thread][n])
		}
		if n%4 == 2 {
			h.KillDaemon()
		}
	}

	kills, uncertain := 0, 0
	for limit := time.Now().Add(9 * time.Minute); ; {
		items := u.queueItems() // which starts the next daemon
		if len(items) == 0 {
			break
		} else if time.Now().After(limit) {
			t.Fatalf("%d items are left; the first is %s", len(items), items[0])
		}
		for _, item := range items {
			if item.text("state") == "UNCERTAIN" {
				uncertain++
				resolution := "--retry"
				if slices.Contains(site.sends(), sent{Chat: item.text("thread_id"), Text: item.text("preview")}) {
					resolution = "--sent"
				}
				t.Log("resolving", item.text("thread_id"), item.text("preview"), resolution)
				u.run("platform", "queue", "resolve", item.text("id"), resolution).ok()
			}
		}
		// Kills follow progress and not the clock, so that a slow machine gets through too.
		for len(arrivals) > 0 {
			<-arrivals
		}
		for range min(1+random.IntN(2*perThread/3+1), threads*perThread-len(site.sends())) {
			select {
			case <-arrivals:
			case <-time.After(10 * time.Second): // every thread may be waiting to be resolved
			}
		}
		if kills%2 == 1 { // the others come at the worst moment, just after a click
			time.Sleep(time.Duration(random.IntN(2000)) * time.Millisecond)
		}
		h.KillDaemon()
		kills++
	}

	t.Logf("%d kills made %d items uncertain", kills, uncertain)
	got := map[string][]string{}
	for _, received := range site.sends() {
		got[received.Chat] = append(got[received.Chat], received.Text)
	}
	equal(t, "received by thread", got, want)
	if uncertain == 0 {
		t.Errorf("none of %d kills made an item uncertain", kills)
	}
	rig.Within(t, 2*rig.Patience, "the queue's sessions to end", func() bool { return u.run("session", "list").ok().number("session_count") == 0 })
}
