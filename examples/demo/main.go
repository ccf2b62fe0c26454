// Command demo signs in to a small site once, and then has three sessions fill
// it in at the same time. It uses a state folder of its own, and removes it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"regexp"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/client"
)

type args = map[string]any

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo PATH-TO-WEBHELM")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string) error {
	expenses := &site{}
	server := httptest.NewServer(expenses)
	defer server.Close()
	home, err := os.MkdirTemp("", "webhelm-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	daemon, err := client.Connect(ctx, client.Options{Home: home, Binary: binary})
	if err != nil {
		return err
	}
	defer func() { _ = daemon.StopDaemon(context.WithoutCancel(ctx), true) }()

	fmt.Println("One session signs in:")
	login := start(ctx, daemon, "login", server.URL)
	fmt.Println(login.snapshot)
	login.do("fill_input", "Name", args{"text": "Ada"})
	login.do("click", "Sign in", args{})
	if login.err != nil {
		return login.err
	}

	fmt.Println("\nThree more work at once under that login, each in its own background tab:")
	failures := make([]error, 3)
	var working sync.WaitGroup
	for i, expense := range [][3]string{{"Night train", "89.50", "Travel"}, {"Team lunch", "42", "Meals"}, {"Atlas", "17.25", "Books"}} {
		working.Go(func() {
			a := start(ctx, daemon, fmt.Sprint("agent ", i+1), server.URL)
			a.do("fill_input", "What for", args{"text": expense[0]})
			a.do("fill_input", "Amount", args{"text": expense[1]})
			a.do("select_option", "Category", args{"option": expense[2]})
			a.do("click", "File it", args{})
			failures[i] = a.err
		})
	}
	working.Wait()

	expenses.mu.Lock()
	fmt.Printf("\nThe site received %d login and %d expenses:\n", expenses.logins, len(expenses.expenses))
	for _, expense := range expenses.expenses {
		fmt.Println(" ", expense)
	}
	expenses.mu.Unlock()
	if status, err := daemon.Status(ctx); err == nil && !status.Browser.Headless {
		fmt.Println("\nThe tabs are in the Harness group. The window closes in 15 seconds, or on Ctrl-C.")
		select {
		case <-time.After(15 * time.Second):
		case <-ctx.Done():
		}
	}
	return errors.Join(failures...)
}

// agent works as a model would, by the refs of a snapshot. After a failure it does nothing more.
type agent struct {
	name, snapshot string
	call           func(helper string, given args) (json.RawMessage, error)
	err            error
}

func start(ctx context.Context, daemon *client.Client, name, url string) *agent {
	started, err := daemon.StartSession(ctx, client.StartOptions{URL: url})
	a := &agent{name: name, err: err, call: func(helper string, given args) (json.RawMessage, error) {
		return daemon.CallHelper(ctx, started.SessionID, helper, given)
	}}
	if err != nil {
		return a
	}
	listed, err := a.call("snapshot", nil)
	if a.err = err; err == nil {
		a.err = json.Unmarshal(listed, &a.snapshot)
	}
	return a
}

func (a *agent) do(helper, control string, given args) {
	if a.err != nil {
		return
	}
	ref := regexp.MustCompile(`"` + regexp.QuoteMeta(control) + `" \[ref=(e\d+)\]`).FindStringSubmatch(a.snapshot)
	if ref == nil {
		a.err = fmt.Errorf("no %q in the snapshot:\n%s", control, a.snapshot)
		return
	}
	given["selector"] = "[data-ref=" + ref[1] + "]"
	var result json.RawMessage
	if result, a.err = a.call(helper, given); a.err == nil {
		fmt.Printf("  %-8s %-13s %-3s %-10s → %s\n", a.name, helper, ref[1], control, result)
	}
}
