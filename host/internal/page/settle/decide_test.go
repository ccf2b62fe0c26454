package settle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
)

var epoch = time.Unix(1_000_000, 0)

// ms is a moment, counted from the start of the step under test.
func ms(count int) time.Time { return epoch.Add(time.Duration(count) * time.Millisecond) }

var (
	click = []step{{began: ms(0), ended: ms(20)}}
	keys  = []step{{began: ms(0), ended: ms(20), typed: true}}
	load  = []step{{began: ms(0), ended: ms(20), load: true}}
)

func open(path string, began int) tab.Request {
	timing := tab.Timing{Began: ms(began), Signature: uint64(len(path))}
	return tab.Request{Method: "GET", URL: "https://shop.test" + path, Type: "Fetch", Pending: true, Timing: timing}
}

func answered(path string, began, ended int) tab.Request {
	r := open(path, began)
	r.Pending, r.Status, r.Changed, r.Ended = false, 200, ms(ended), ms(ended)
	return r
}

// arriving is a request whose answer has begun, and was last added to at a time.
func arriving(last int, change func(*tab.Request)) []tab.Request {
	r := open("/ask", 10)
	r.Status, r.Changed = 200, ms(last)
	change(&r)
	return []tab.Request{r}
}

func stream(r *tab.Request) { r.Streams = true }

// socket is one that opened long ago. A message at an odd time is sent, and one at an even time received.
func socket(times ...int) []tab.Request {
	r := open("/live", -60_000)
	r.Type, r.URL, r.Status = "WebSocket", "wss://shop.test/live", 101
	for _, at := range times {
		r.Messages = append(r.Messages, tab.Message{At: ms(at), Sent: at%2 != 0})
	}
	return []tab.Request{r}
}

func pending(set, delay int) timer {
	return timer{set: ms(set), delay: time.Duration(delay) * time.Millisecond}
}

func ran(set, delay int) timer {
	t := pending(set, delay)
	t.ran = t.due().Add(time.Millisecond)
	return t
}

func timers(at int, list ...timer) observation { return observation{at: ms(at), timers: list} }

func changedAt(at int, by timer) observation {
	return observation{at: ms(70), changed: ms(at), timers: []timer{by}}
}

func repeating(t timer) timer {
	t.repeats = true
	return t
}

func list(requests ...tab.Request) []tab.Request { return requests }

func (v verdict) String() string {
	switch {
	case v.hopeless:
		return "give up: " + v.busy
	case v.observe:
		return strings.TrimSpace(fmt.Sprintf("observe at %d %s", v.notBefore.Sub(epoch).Milliseconds(), v.busy))
	}
	return cmp.Or(v.busy, "finished")
}

func TestDecide(t *testing.T) {
	const timerDue = " a timer that the page has set"
	for _, c := range []struct {
		name string
		now  int
		tl   timeline
		want string
	}{
		{"no step", 0, timeline{requests: list(open("/a", -5))}, "finished"},
		{"a step that has not been observed", 30, timeline{steps: click}, "observe at 20"},
		{"a step that began nothing", 30, timeline{steps: click, seen: timers(21)}, "finished"},
		{"a document on its way", 30, timeline{loading: "https://shop.test/next"}, "loading https://shop.test/next"},

		{"its request", 30, timeline{steps: click, requests: list(open("/save", 10))}, "waiting for GET /save"},
		{"a request from before", 30, timeline{steps: click, seen: timers(21), requests: list(open("/slow", -10))}, "finished"},
		{"an answer after the observation", 400, timeline{steps: click, seen: timers(21), requests: list(answered("/save", 10, 300))}, "observe at 310"},
		{"an answer that was taken in", 400, timeline{steps: click, seen: timers(310), requests: list(answered("/save", 10, 300))}, "finished"},
		{"the second request of a chain", 400, timeline{steps: click, requests: list(answered("/save", 10, 300), open("/list", 305))}, "waiting for GET /list"},
		{"a script's request, two steps back", 900, timeline{steps: append(slices.Clone(click), step{began: ms(800), ended: ms(810)}), requests: list(open("/save", 10))}, "waiting for GET /save"},
		{"code that a load still wants", 900, timeline{steps: load, requests: list(open("/app.js", 15))}, "waiting for GET /app.js"},

		{"a long poll that is sent again at once", 30, timeline{steps: click, seen: timers(21), requests: list(answered("/poll", -9000, 12), open("/poll", 14))}, "finished"},
		{"and again", 900, timeline{steps: click, seen: timers(21), requests: list(answered("/poll", -9000, 12), answered("/poll", 14, 500), open("/poll", 502))}, "finished"},
		{"a slow request that is repeated by a press", 30, timeline{steps: click, requests: list(open("/search", -9000), open("/search", 10))}, "waiting for GET /search"},
		{"a path that was given up on", 400, timeline{steps: load, seen: timers(21), givenUp: []string{"GET https://shop.test/poll"}, requests: list(open("/poll", 300))}, "finished"},
		{"that path, asked for by a press", 400, timeline{steps: click, givenUp: []string{"GET https://shop.test/poll"}, requests: list(open("/poll", 10))}, "waiting for GET /poll"},
		{"a poll with a rhythm", 400, timeline{steps: click, seen: timers(21), requests: list(answered("/n", -900, -850), answered("/n", -600, -550), answered("/n", -300, -250), open("/n", 200))}, "finished"},
		{"a rhythm that the steps themselves keep", 400, timeline{steps: click, earlier: []time.Time{ms(-1000), ms(-700), ms(-400)},
			requests: list(answered("/n", -900, -850), answered("/n", -600, -550), answered("/n", -300, -250), open("/n", 200))}, "waiting for GET /n"},
		{"a poll that the load began, with a script straight after", 1300, timeline{steps: slices.Concat(load, []step{{began: ms(30), ended: ms(40)}}), seen: timers(1200),
			requests: list(answered("/n", 400, 700), answered("/n", 800, 1100), open("/n", 1200))}, "finished"},
		{"a job that is asked after", 950, timeline{steps: click, requests: list(answered("/job", 10, 290), answered("/job", 300, 590), answered("/job", 600, 890), open("/job", 900))}, "waiting for GET /job"},

		{"an XMLHttpRequest whose body is late", 4000, timeline{steps: click, requests: arriving(500, func(r *tab.Request) { r.Type = "XHR" })}, "the answer to GET /ask is still coming"},
		{"an answer that is whole and unread", 900, timeline{steps: click, seen: timers(590), requests: arriving(500, func(r *tab.Request) { r.Sized, r.Parts, r.Whole = true, 1, true })}, "finished"},
		{"a stream", 2000, timeline{steps: click, requests: arriving(500, stream)}, "the answer to GET /ask is still coming"},
		{"a stream that has fallen silent", 4000, timeline{steps: click, seen: timers(600), requests: arriving(500, stream)}, "finished"},
		{"a posted question that is thought over", 9000, timeline{steps: click, requests: arriving(500, func(r *tab.Request) { r.Streams, r.Method = true, "POST" })}, "the answer to POST /ask is still coming"},
		{"a load's subscription", 600, timeline{steps: load, seen: timers(600), requests: arriving(500, stream)}, "finished"},
		{"an answer that is read in parts", 2000, timeline{steps: click, requests: arriving(500, func(r *tab.Request) { r.Parts = 2 })}, "the answer to GET /ask is still coming"},
		{"an answer that nobody reads", 800, timeline{steps: click, seen: timers(600), requests: arriving(500, func(r *tab.Request) { r.Sized = true })}, "finished"},

		{"a message with no answer yet", 900, timeline{steps: click, requests: socket(11)}, "no answer yet to a message on the WebSocket wss://shop.test/live"},
		{"a message that gets none", 3100, timeline{steps: click, requests: socket(11)}, "give up: no answer yet to a message on the WebSocket wss://shop.test/live"},
		{"a socket that never answers", 30, timeline{steps: click, seen: timers(21), requests: socket(-4001, 11)}, "finished"},
		{"a heartbeat", 900, timeline{steps: click, seen: timers(21), requests: socket(701)}, "finished"},
		{"its answer", 910, timeline{steps: click, seen: timers(21), requests: socket(11, 900)}, "observe at 1000"},
		{"an answer in many messages", 1100, timeline{steps: click, requests: socket(11, 500, 700, 1000)}, "an answer is still coming over a WebSocket"},
		{"a feed that never stops", 1100, timeline{steps: click, seen: timers(700), requests: socket(-600, -300, 11, 500, 700, 1000)}, "finished"},

		{"its timer", 30, timeline{steps: click, seen: timers(21, pending(10, 300))}, "observe at 121" + timerDue},
		{"its timer, nearly due", 260, timeline{steps: click, seen: timers(250, pending(10, 300))}, "observe at 310" + timerDue},
		{"a toast's timer", 30, timeline{steps: click, seen: timers(21, pending(10, 3000))}, "finished"},
		{"a timer from before", 30, timeline{steps: click, seen: timers(21, pending(-10, 300))}, "finished"},
		{"a timer from long after", 2000, timeline{steps: click, seen: timers(2000, pending(1900, 300))}, "finished"},
		{"a timer that a timer set", 140, timeline{steps: click, seen: timers(140, ran(10, 120), pending(131, 120))}, "observe at 240" + timerDue},
		{"a timer that an answer set", 700, timeline{steps: click, requests: list(answered("/a", 10, 600)), seen: timers(610, pending(605, 200))}, "observe at 710" + timerDue},
		{"a clock's next tick", 30, timeline{steps: click, seen: timers(21, ran(-990, 1000), pending(11, 1000))}, "finished"},
		{"the timer of the step before, set again", 30, timeline{steps: click, seen: timers(21, ran(-105, 100), pending(11, 100))}, "observe at 111" + timerDue},
		{"a clock that the step started", 430, timeline{steps: click, seen: timers(430, ran(10, 100), ran(111, 100), ran(212, 100), ran(313, 100), pending(414, 100))}, "finished"},
		{"a debounce after earlier ones", 30, timeline{steps: keys, seen: timers(21, ran(-1000, 300), ran(-600, 300), pending(10, 300))}, "observe at 121" + timerDue},
		{"a frame that is never drawn", 400, timeline{steps: click, seen: timers(400, pending(10, 16))}, "finished"},
		{"a load's slow timer", 30, timeline{steps: load, seen: timers(21, pending(10, 800))}, "finished"},
		{"a timer that the shim missed", 30, timeline{steps: click, seen: observation{at: ms(21), unseenTimers: true}}, "observe at 400"},
		{"the same after typing", 500, timeline{steps: keys, seen: observation{at: ms(500), unseenTimers: true}}, "observe at 640"},

		{"a busy sign", 30, timeline{steps: click, seen: observation{at: ms(21), signs: []string{"spinning"}}}, "observe at 46 spinning"},
		{"a sign that was given up on", 30, timeline{steps: click, givenUp: []string{"spinning"}, seen: observation{at: ms(21), signs: []string{"spinning"}}}, "finished"},
		{"a transition", 30, timeline{steps: click, seen: observation{at: ms(21), transition: "sliding"}}, "observe at 46 sliding"},
		{"a redraw", 110, timeline{steps: click, seen: observation{at: ms(100), changed: ms(90)}}, "observe at 125 the page keeps changing"},
		{"a change that the last timer made", 70, timeline{steps: click, seen: changedAt(60, ran(10, 50))}, "finished"},
		{"a change after it", 70, timeline{steps: click, seen: changedAt(64, ran(10, 50))}, "observe at 95 the page keeps changing"},
		{"a change by an interval's first tick", 70, timeline{steps: click, seen: changedAt(60, repeating(ran(10, 50)))}, "observe at 95 the page keeps changing"},
		{"queued tasks", 110, timeline{steps: click, seen: observation{at: ms(100), working: true}}, "observe at 125"},
		{"a page that is never idle", 2000, timeline{steps: click, seen: observation{at: ms(2000), working: true}}, "finished"},
	} {
		c.tl.now, c.tl.url = ms(c.now), "https://shop.test/"
		if got := decide(c.tl).String(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}
