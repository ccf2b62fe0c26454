//go:build soak

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

// payments are numbered runs of a routine whose write is held. A product approves the even ones, and declines the others.
type payments struct {
	mu       sync.Mutex
	runs     []rig.Result
	approved map[int]bool
	arrived  map[int]int
}

func (p *payments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if number, err := strconv.Atoi(r.PostFormValue("number")); err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.arrived[number]++
	}
	fmt.Fprint(w, `<!doctype html><form method=post><label>Number <input name=number></label><button>Pay</button></form>`)
}

// pay runs one payment after another. Stop checks each against the server, and returns how many were run and sent.
func pay(t *testing.T, h *rig.Home) (stop func() (run, sent int)) {
	p := &payments{approved: map[int]bool{}, arrived: map[int]int{}}
	first := h.Start(rig.Serve(t, p))
	first.Exec(`fill_input('label=Number', 'none'); click('text=Pay'); save_routine('pay', {'number': 'none'})`)
	h.Must("session", "stop", first.ID)

	watching, endWatch := context.WithCancel(t.Context())
	product, err := client.Connect(watching, client.Options{Home: h.Dir, NoStart: true})
	if err != nil {
		t.Fatal(err)
	}
	events, err := product.Watch(watching, client.WatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var answering, running sync.WaitGroup
	answering.Go(func() {
		defer product.Close()
		for event, err := range events {
			if err != nil && watching.Err() == nil {
				t.Errorf("the watch ended: %v", err)
			}
			if event.Type == client.EventRequest {
				_ = product.Answer(watching, event.Request.ID, p.choose(event.Request), "") // the daemon may just have been killed
			}
		}
	})
	paying, endRuns := context.WithCancel(t.Context())
	running.Go(func() {
		for number := 0; paying.Err() == nil; number++ {
			p.runs = append(p.runs, h.Run("routine", "run", "pay", "--writes", "ask", "--wait", "60s", "--arg", fmt.Sprint("number=", number)))
		}
	})
	return sync.OnceValues(func() (run, sent int) {
		endRuns()
		running.Wait()
		endWatch()
		answering.Wait()
		return len(p.runs), p.check(t)
	})
}

func (p *payments) choose(request *client.Request) client.Choice {
	number, err := strconv.Atoi(request.Approval.Writes[0].Fields[0].Value)
	if err != nil || number%2 == 1 {
		return client.Decline
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.approved[number] = true
	return client.Approve
}

func (p *payments) check(t *testing.T) (sent int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for number, run := range p.runs {
		arrived := p.arrived[number]
		cutOff := run.Code() == "daemon_unavailable"
		if sent += arrived; arrived > 1 || arrived == 1 && !p.approved[number] || !cutOff && (arrived == 1) != (run.Exit == 0) {
			t.Errorf("payment %d, approved %t, arrived %d times: %+v", number, p.approved[number], arrived, run)
		}
	}
	return sent
}
