package secret

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestAKeychainThatPromptsIsAskedOnceAndGivenUp(t *testing.T) {
	var prompts atomic.Int32
	answered := make(chan struct{})
	get := func() (string, error) {
		prompts.Add(1)
		<-answered
		return "key", nil
	}
	for range 2 {
		if _, err := awaitKey(get, 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "prompt") {
			t.Errorf("got %v", err)
		}
	}
	if prompts.Load() > 1 {
		t.Errorf("the person saw %d prompts", prompts.Load())
	}
	close(answered)
	if key, err := awaitKey(get, time.Minute); key != "key" || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
}
