//go:build busy

package race

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

type object = map[string]any

func decode(result rig.Result, into any) error {
	if err := failure(result); err != nil {
		return err
	}
	return json.Unmarshal([]byte(result.Stdout), into)
}

func startAndStop(h *rig.Home, origin string) error {
	var started client.Started
	if err := decode(h.Run(slices.Concat([]string{"session", "start", "--url", origin}, h.StartFlags)...), &started); err != nil {
		return err
	}
	return failure(h.Run("session", "stop", started.SessionID))
}

func watch(h *rig.Home, s *rig.Session) error {
	return errors.Join(failure(h.Run("status")), failure(h.Run("session", "list")), failure(h.Run("session", "log", s.ID)))
}

// burst sends calls at the same moment. The detector takes any write to a socket as ordered before every later
// read, so it sees a race between two requests only while both are being served.
func burst(ctx context.Context, h *rig.Home, s *rig.Session) error {
	daemon, err := client.Connect(ctx, client.Options{Home: h.Dir, NoStart: true})
	if err != nil {
		return err
	}
	defer daemon.Close()
	methods := slices.Repeat([]string{"status", "session.list", "session.log", "session.call"}, 3)
	failures := make([]error, len(methods))
	var calls sync.WaitGroup
	for i, method := range methods {
		params := object{"session_id": s.ID}
		if method == "session.call" {
			params["helper"] = "list_tabs"
		}
		calls.Go(func() { failures[i] = daemon.Call(ctx, method, params, nil) })
	}
	calls.Wait()
	return errors.Join(failures...)
}

// useEndpoint does what Playwright does: it attaches, turns events on, works and hangs up.
func useEndpoint(h *rig.Home, s *rig.Session) error {
	var endpoint struct {
		URL string `json:"ws_url"`
	}
	if err := decode(h.Run("session", "endpoint", s.ID), &endpoint); err != nil {
		return err
	}
	browser, hangUp, err := rig.Dial(endpoint.URL)
	if err != nil {
		return err
	}
	defer hangUp()
	var attached struct{ SessionID string }
	return errors.Join(
		browser.Call("", "Target.setDiscoverTargets", object{"discover": true}, nil),
		browser.Call("", "Target.attachToTarget", object{"targetId": s.TargetID, "flatten": true}, &attached),
		browser.Call(attached.SessionID, "Runtime.enable", nil, nil),
		browser.Call(attached.SessionID, "Network.enable", nil, nil),
		browser.Call(attached.SessionID, "Target.setAutoAttach", object{"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true}, nil),
		browser.Call(attached.SessionID, "Runtime.evaluate", object{"expression": "document.querySelector('#count').click()"}, nil),
	)
}
