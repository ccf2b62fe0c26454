package mcp

import (
	"testing"
	"time"
)

func TestHowLongAClientMayBeSilent(t *testing.T) {
	var p presence
	expect := func(when string, want time.Duration) {
		t.Helper()
		if got := p.deadline(); want == 0 && !got.IsZero() || want != 0 && got.Sub(p.last) != want {
			t.Errorf("%s: it has until %v, want %v after %v", when, got, want, p.last)
		}
	}
	ended := p.request()
	expect("while it waits for an answer", 0)
	ended()
	expect("with no stream", absenceTimeout)
	closed := p.stream()
	ended = p.request()
	expect("with a stream, also during a call", silenceTimeout)
	ended()
	closed()
	expect("after its stream has closed", reopenTimeout)
	p.called()
	expect("when it goes on without the stream", absenceTimeout)
}
