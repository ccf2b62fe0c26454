package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/workspace"
)

// callFromScript adds what scripts written for Browser Workspace and browser-harness
// expect. The other fronts leave it out, since a model would pay for it on every turn.
func (s *Session) callFromScript(ctx context.Context, name string, args json.RawMessage) (any, error) {
	if name == "workspace_status" {
		return s.describeWorkspace(), nil
	}
	result, err := s.callByName(ctx, Request{}, name, args)
	if change, ok := result.(act.Change); ok && change.FrameID != "" {
		return struct {
			act.Change
			Frame  string `json:"frameId"`
			Loader string `json:"loaderId,omitempty"`
		}{change, change.FrameID, change.LoaderID}, err
	}
	return result, err
}

// takingFirstMatch settles a tie as querySelector does, in the helpers that Browser Workspace has.
func takingFirstMatch(call python.Caller) python.Caller {
	return func(ctx context.Context, name string, args json.RawMessage) (any, error) {
		var named map[string]any
		if slices.Contains([]string{"click", "fill_input", "upload_file", "dispatch_key"}, name) && json.Unmarshal(args, &named) == nil {
			if selector, _ := named["selector"].(string); selector != "" && !strings.Contains(selector, "nth=") {
				named["selector"] = selector + " >> nth=0"
				args, _ = json.Marshal(named) // it was JSON a moment ago
			}
		}
		return call(ctx, name, args)
	}
}

// describeWorkspace counts the whole workspace's tabs, and lists only this session's.
func (s *Session) describeWorkspace() map[string]any {
	view := s.View()
	var capacity, used int
	s.services.ledger.Read(func(record *workspace.Ledger) {
		for _, w := range record.Workspaces() {
			if w.Name == view.Workspace {
				capacity, used = w.Capacity, record.Used(w.Name)
			}
		}
	})
	ids, tabs := []string{}, []map[string]any{}
	for _, tab := range view.Tabs {
		ids = append(ids, tab.TargetID)
		tabs = append(tabs, map[string]any{"tabId": tab.TargetID, "title": tab.Title, "url": tab.URL, "active": tab.Current})
	}
	return map[string]any{
		"name": view.Workspace, "supported": s.WorkspaceSupported(), "initialized": true,
		"poolSize": capacity, "maxCapacity": capacity, "physicalTabs": used,
		"tabIds": ids, "leasedTabIds": ids, "idleTabIds": []string{}, "tabs": tabs,
	}
}
