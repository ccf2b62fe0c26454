package page

import (
	"sync"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// timedShim keeps a script at work in the page's own world of each of a tab's documents, for a while after each hold.
type timedShim struct {
	renderers func() []*browser.Channel
	// binding is the function through which the script reports, if it does.
	binding string
	// source returns the script, set to work for a duration.
	source func(time.Duration) string

	// The lock of frames is taken under this one.
	mu      sync.Mutex
	renewed time.Time
	// round counts the scripts that were asked for, and remove takes the present ones off new documents.
	round  int
	remove []func()
	expiry *time.Timer
}

// addRenderer gives a new renderer what is left of the present hold.
func (s *timedShim) addRenderer(channel *browser.Channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if left := holdPromptsFor - time.Since(s.renewed); left > 0 {
		s.run(channel, left)
	}
}

// hold is called before whatever the script is to catch, and goes out ahead of it.
func (s *timedShim) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.renewed) < renewPromptsAfter {
		return
	}
	s.set(holdPromptsFor)
	s.renewed = time.Now()
	s.expiry = time.AfterFunc(holdPromptsFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if time.Since(s.renewed) >= holdPromptsFor {
			s.withdraw()
		}
	})
}

// release ends the script's work at once.
func (s *timedShim) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.renewed) < holdPromptsFor {
		s.set(0)
		s.withdraw()
	}
	s.renewed = time.Time{}
}

func (s *timedShim) set(duration time.Duration) {
	s.withdraw()
	for _, channel := range s.renderers() {
		s.run(channel, duration)
	}
}

func (s *timedShim) withdraw() {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	for _, remove := range s.remove {
		remove()
	}
	s.round, s.remove = s.round+1, nil
}

// run has the shim run in each of a renderer's documents, and in new ones until it is withdrawn.
func (s *timedShim) run(channel *browser.Channel, duration time.Duration) {
	round := s.round
	if s.binding != "" {
		channel.Send(runtime.NewAddBindingArgs(s.binding))
	}
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(s.source(duration)).SetRunImmediately(true)
	browser.Then(channel, script, func(added *cdppage.AddScriptToEvaluateOnNewDocumentReply, err error) {
		if err != nil {
			return // the frame has gone
		}
		remove := func() { channel.Send(cdppage.NewRemoveScriptToEvaluateOnNewDocumentArgs(added.Identifier)) }
		s.mu.Lock()
		defer s.mu.Unlock()
		if round == s.round {
			s.remove = append(s.remove, remove)
		} else {
			remove()
		}
	})
}

func (s *timedShim) holding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.renewed) < holdPromptsFor
}
