package inbox

import (
	"context"
	"errors"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
)

func TestOfTwoAnswersAtOnceOnlyTheFirstIsHeard(t *testing.T) {
	box := &Inbox{OnChange: func() {}}
	var id string
	failure := errors.New("the store is full")
	id = box.Post(Request{Approval: &Approval{}}, func(ctx context.Context, answer Answer) error {
		if answer.Choice != Approve {
			t.Fatalf("%s was heard too", answer.Choice)
		}
		if err := box.Answer(ctx, id, Answer{Choice: Decline}); fault.CodeOf(err) != fault.NotFound {
			t.Errorf("the second answer got %v", err)
		}
		return failure
	})
	if err := box.Answer(t.Context(), id, Answer{Choice: Approve}); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	failure = nil // an answer that failed can be given again
	if err := box.Answer(t.Context(), id, Answer{Choice: Approve}); err != nil {
		t.Error(err)
	}
}
