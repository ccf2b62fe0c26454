package routine

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/internal/plainjson"
)

type targets = map[string]target.Target

// tabList numbers a run's tabs, since their ids differ each time: 1 is the one that it began on, and the others follow as they open.
type tabList struct {
	own []string
	// earlier are the session's other tabs, which are not the run's.
	earlier []string
}

func (l *tabList) begin(ctx context.Context, s *session.Session, steps []Step) error {
	if !slices.ContainsFunc(steps, func(step Step) bool { return step.Args["target"] != nil }) {
		return nil
	}
	tab, err := s.Tab(ctx, "")
	if err != nil {
		return err
	}
	l.own = []string{tab.ID()}
	l.earlier, err = openTabs(ctx, s)
	return err
}

func openTabs(ctx context.Context, s *session.Session) (ids []string, err error) {
	var tabs []helper.TabInfo
	listed, err := s.Call(ctx, "list_tabs", struct{}{})
	if err == nil {
		err = json.Unmarshal(listed, &tabs)
	}
	for _, tab := range tabs {
		ids = append(ids, tab.ID)
	}
	return ids, err
}

// resolve puts a tab's id in place of its number, once that tab has opened.
func (l *tabList) resolve(ctx context.Context, s *session.Session, call Call) error {
	var number int
	if call.Helper.TabEffect == helper.KeepsTabs || json.Unmarshal(call.Args["target"], &number) != nil {
		return nil //nolint:nilerr // it names no tab
	}
	for deadline := time.Now().Add(followTimeout); ; time.Sleep(recheckEvery) {
		open, err := openTabs(ctx, s)
		if err != nil {
			return err
		}
		for _, id := range open {
			if !slices.Contains(l.earlier, id) && !slices.Contains(l.own, id) {
				l.own = append(l.own, id)
			}
		}
		if number >= 1 && number <= len(l.own) {
			call.Args["target"] = plainjson.Must(l.own[number-1])
			return nil
		}
		if time.Now().After(deadline) {
			return fault.New(fault.NotFound, "the run has no tab %d", number).Then("see why the step before it opened none")
		}
	}
}
