package settle

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/internal/bounded"
)

const (
	// directTail is how long after an input, or after a timer that it set, a request is taken to be its own.
	directTail = 50 * time.Millisecond
	// handOver is how soon a long poll is sent again once it has been answered.
	handOver = 100 * time.Millisecond
	// longPoll is how long a request must have been open before a step to count as one that waits for news.
	longPoll = time.Second
	// Chrome reports no end for an answer that the page never reads. So one counts as over once it has
	// been silent for this long: longer if it gave no length, and longest between parts.
	wholeSilence   = 300 * time.Millisecond
	sizedSilence   = 200 * time.Millisecond
	unsizedSilence = time.Second
	streamSilence  = 3 * time.Second
	// socketPatience is how long a message waits for an answer, since many need none.
	socketPatience = 3 * time.Second
	// greeting is how long after it has opened a socket's messages belong to the load.
	greeting = time.Second
)

// traffic decides on the requests and the socket messages that the steps led to. If they are all over,
// it returns when the last answer came, and when the page will have taken it in.
func (tl timeline) traffic() (v verdict, answered, ready time.Time) {
	note := func(format string, r tab.Request) {
		v.busy = cmp.Or(v.busy, fmt.Sprintf(format, r.Method, bounded.Text(tab.RelativeTo(tl.url, r.URL), 120)))
	}
	var unanswered verdict
	for _, r := range tl.caused() {
		switch {
		case tl.isArriving(r) && r.Status == 0:
			note("waiting for %s %s", r)
		case tl.isArriving(r):
			note("the answer to %s %s is still coming", r)
		default:
			answered, ready = latest(answered, r.Changed), latest(ready, r.Changed.Add(afterAnswer))
			continue
		}
		if !tl.isDirect(r.Began) {
			v.givenUp = append(v.givenUp, r.Path())
		}
	}
	for _, r := range tl.requests {
		switch sent, lastAnswer, rest := tl.exchange(r); {
		case !lastAnswer.IsZero():
			answered, ready = latest(answered, lastAnswer), latest(ready, lastAnswer.Add(rest))
		case !sent.IsZero():
			unanswered.busy = fmt.Sprintf("no answer yet to a message on the WebSocket %s", bounded.Text(r.URL, 120))
			unanswered.hopeless = tl.now.Sub(sent) >= socketPatience
		}
	}
	if v.busy == "" {
		v = unanswered
	}
	if v.busy == "" && tl.now.Before(ready.Add(-afterMessage)) {
		v.busy = "an answer is still coming over a WebSocket"
	}
	return v, answered, ready
}

func (tl timeline) isArriving(r tab.Request) bool {
	silence := unsizedSilence
	switch {
	case !r.Pending || r.IsSocket() && r.Status != 0:
		return false
	case r.Status == 0:
		return true
	case r.Streams && tl.last().load: // a subscription
		return false
	case r.Streams && r.Method == http.MethodPost: // the answer to a question, which may be thought over for long
		return true
	case r.Type != "Fetch" && !r.Streams && (r.Whole || r.Parts == 0): // only a fetch can be left unread
		return true
	case r.Whole:
		silence = wholeSilence
	case r.Streams || r.Parts > 0:
		silence = streamSilence
	case r.Sized:
		silence = sizedSilence
	}
	return tl.now.Sub(r.Changed) < silence
}

// isDirect reports whether something was sent by an input itself, or by a timer that it set.
func (tl timeline) isDirect(at time.Time) bool {
	return tl.inStep(at, directTail) || slices.ContainsFunc(tl.seen.timers, func(t timer) bool {
		return !t.ran.IsZero() && within(at, t.due().Add(-directTail), t.ran.Add(directTail)) && tl.inStep(t.set, directTail)
	})
}

// caused returns the requests since the first step, less those that the page would have made anyway.
func (tl timeline) caused() (caused []tab.Request) {
	since := tl.since()
	// polls has the last long poll on each path, and starts the times of each signature's requests.
	polls, starts := map[string]tab.Request{}, map[uint64][]time.Time{}
	for _, r := range tl.requests {
		poll, polled := polls[r.Path()]
		starts[r.Signature] = append(starts[r.Signature], r.Began)
		switch {
		case r.Began.Before(since):
			if since.Sub(r.Began) > longPoll && (r.Pending || r.Ended.After(since)) && r.Error == "" {
				polls[r.Path()] = r
			}
		case polled && within(r.Began, poll.Ended, poll.Ended.Add(handOver)):
			polls[r.Path()] = r
		case tl.isDirect(r.Began):
			caused = append(caused, r)
		case !slices.Contains(tl.givenUp, r.Path()) && !tl.hasRhythm(starts[r.Signature]):
			caused = append(caused, r)
		}
	}
	return caused
}

// hasRhythm reports whether the page repeats a request by itself: three times at a steady pace, with no step between.
// What an input began is not judged so, since it may be asking how its job is going.
func (tl timeline) hasRhythm(starts []time.Time) bool {
	for i := 2; i < len(starts) && (starts[i].Before(tl.since()) || tl.steps[0].load); i++ {
		first, second := starts[i-1].Sub(starts[i-2]), starts[i].Sub(starts[i-1])
		byStep := slices.ContainsFunc(tl.earlier, func(began time.Time) bool { return within(began, starts[i-2], starts[i]) })
		if !byStep && min(first, second) > directTail && max(first, second) < 2*min(first, second) {
			return true
		}
	}
	return false
}

// exchange returns the last message that the steps sent on a socket, the last of its answers, and how long to wait for another.
func (tl timeline) exchange(r tab.Request) (sent, answered time.Time, rest time.Duration) {
	// mute is true while an earlier message has had no answer, and chatty if messages come unasked.
	mute, chatty := false, false
	for _, message := range r.Messages {
		asks := tl.isDirect(message.At) || tl.last().load && message.At.Sub(r.Began) < greeting
		switch {
		case message.At.Before(tl.since()):
			mute = message.Sent
			chatty = !message.Sent && (chatty || tl.since().Sub(message.At) < longPoll && !wasAnswer(r.Messages, message))
		case message.Sent && asks && !mute:
			sent, answered = message.At, time.Time{}
		case message.Sent || sent.IsZero():
			mute = mute && message.Sent
		case answered.IsZero():
			answered, rest = message.At, afterMessage
		case !chatty && !tl.last().load && message.At.Sub(answered) < streamSilence/2:
			answered, rest = message.At, max(afterMessage, min(2*message.At.Sub(answered), streamSilence/2))
		}
	}
	return sent, answered, rest
}

// wasAnswer reports whether a message came soon after one that was sent.
func wasAnswer(messages []tab.Message, received tab.Message) bool {
	return slices.ContainsFunc(messages, func(m tab.Message) bool { return m.Sent && within(received.At, m.At, m.At.Add(socketPatience)) })
}
