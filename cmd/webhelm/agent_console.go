package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
)

// console sorts the lines of standard input. While something is being asked,
// a line is the answer; at other times it is an instruction. Lines that come
// before the agent starts, and a bare yes or no, are kept for the next question,
// so that answers can be piped in.
type console struct {
	isPerson bool
	// changed has a token after a line was kept or the input ended.
	changed chan struct{}

	mu       sync.Mutex
	kept     []string
	asking   bool
	ended    bool
	instruct func(line string)
}

func newConsole() *console {
	null, _ := os.Stat(os.DevNull) // the null device is a character device, like a terminal
	input, _ := os.Stdin.Stat()
	c := &console{isPerson: isTerminal(os.Stdin) && !os.SameFile(input, null), changed: make(chan struct{}, 1)}
	go c.read() // ends with the input or the program
	return c
}

func (c *console) read() {
	input := bufio.NewReader(os.Stdin)
	for {
		line, err := input.ReadString('\n')
		if line != "" {
			c.hear(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")))
		}
		if err != nil {
			c.update(func() { c.ended = true })
			return
		}
	}
}

func (c *console) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *console) hear(line string) {
	var instruct func(string)
	c.update(func() {
		switch {
		case c.asking || c.instruct == nil || isYesOrNo(line) && !c.isPerson:
			c.kept = append(c.kept, line)
		case line != "":
			instruct = c.instruct
		}
	})
	if instruct != nil {
		instruct(line)
	}
}

func (c *console) onInstruction(instruct func(line string)) {
	c.update(func() { c.instruct = instruct })
}

// ask returns false when the input or ctx ends first.
func (c *console) ask(ctx context.Context, prompt string) (line string, answered bool) {
	c.update(func() { c.asking = true })
	defer c.update(func() { c.asking = false })
	fmt.Fprint(os.Stderr, prompt)
	if !c.isPerson {
		fmt.Fprintln(os.Stderr) // no one types Enter here, so end the line
	}
	for {
		select {
		case <-c.changed:
		case <-ctx.Done():
			return "", false
		}
		c.mu.Lock()
		ended := c.ended
		answered = len(c.kept) > 0
		if answered {
			line, c.kept = c.kept[0], c.kept[1:]
		}
		c.mu.Unlock()
		if answered || ended {
			return line, answered
		}
	}
}

func (c *console) askUntilAnswered(ctx context.Context, prompt string) (string, bool) {
	for {
		if line, answered := c.ask(ctx, prompt); line != "" || !answered {
			return line, answered
		}
	}
}

// unused returns the lines that no question took.
func (c *console) unused() (lines []string) {
	c.update(func() {
		for _, line := range c.kept {
			if line != "" {
				lines = append(lines, line)
			}
		}
	})
	return lines
}

func isYes(line string) bool { return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes") }

func isYesOrNo(line string) bool {
	return isYes(line) || strings.EqualFold(line, "n") || strings.EqualFold(line, "no")
}
