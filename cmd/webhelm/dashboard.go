package main

import (
	"time"

	"github.com/cli/browser"
	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host/fault"
)

func dashboardCommand() *cli.Command {
	return &cli.Command{
		Name:        "dashboard",
		Usage:       "print the address of a page on which you watch, answer and take over every session",
		Description: example("webhelm dashboard --open"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "open", Usage: "also open it in your browser"},
			&cli.IntFlag{Name: "port", Usage: "listen on this `PORT` of 127.0.0.1, such as one that ssh -L forwards", DefaultText: "a free one"},
		},
		Action: dashboard,
	}
}

func dashboard(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	daemon, err := connect(c)
	if err != nil {
		return err
	}
	var address struct {
		URL string `json:"url"`
	}
	if err := daemon.Call(c.Context, "dashboard", map[string]int{"port": c.Int("port")}, &address); err != nil {
		return err
	}
	if err := printJSON(address); err != nil || !c.Bool("open") {
		return err
	}
	return open(address.URL)
}

// open does not wait for long, since on Linux the opener may live as long as the browser.
func open(url string) error {
	browser.Stdout, browser.Stderr = nil, nil
	opened := make(chan error, 1)
	go func() { opened <- browser.OpenURL(url) }()
	select {
	case err := <-opened:
		if err != nil {
			return fault.New(fault.Unsupported, "cannot open a browser here: %v", err).Then("open the address above yourself")
		}
	case <-time.After(2 * time.Second):
	}
	return nil
}
