package page

import (
	"github.com/webhelm/webhelm/host/internal/browser"
)

type loadStage int

const (
	committed loadStage = iota - 2
	parsed
	loaded // a tab that was found as it is counts as loaded
)

// loadState follows the main frame's navigations.
type loadState struct {
	// asked is where the page wants to go, and started whether Chrome is fetching it.
	asked       string
	askedLoader string
	started     bool
	// commits counts documents, and moves also changes of address within one.
	commits, moves int
	stage          loadStage
	url, loader    string
	unreachable    bool
}

func (t *Tab) loadMark() loadState {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.load.started {
		t.load.asked = "" // a request that came to nothing must not hold up the next action
	}
	mark := t.load
	mark.url = t.frames[t.id].url
	return mark
}

func (t *Tab) pendingURL() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.load.started {
		return ""
	}
	return t.load.asked
}

func (t *Tab) trackLoad(channel *browser.Channel, event browser.Event) {
	about := decode[struct {
		FrameID, LoaderID, URL, Disposition, Reason, NavigationType, Mode, Type string
		BackendNodeID                                                           int
		Frame                                                                   wireFrame
	}](event.Params)
	switch event.Method {
	case "Page.windowOpen":
		t.after.popupsAsked++
	case "Page.fileChooserOpened":
		t.after.chooser = &fileChooser{channel, about.BackendNodeID, about.Mode == "selectMultiple"}
	case "Page.domContentEventFired":
		if channel == t.root {
			t.load.stage = max(t.load.stage, parsed)
		}
	case "Page.loadEventFired":
		if channel == t.root {
			t.load.stage = loaded
		}
	case "Page.frameRequestedNavigation":
		t.noteRequest(about.FrameID, about.URL, about.Disposition, about.Reason)
	case "Page.frameStartedNavigating":
		if about.FrameID == t.id && about.NavigationType != "sameDocument" && about.NavigationType != "historySameDocument" {
			t.load.asked, t.load.started, t.load.askedLoader = about.URL, true, about.LoaderID
		}
	case "Page.frameNavigated":
		if about.Frame.ID == t.id {
			t.noteCommit(about.Frame, about.Type == "BackForwardCacheRestore")
		}
	case "Page.navigatedWithinDocument":
		delete(t.after.framesAsked, about.FrameID)
		if about.FrameID == t.id {
			t.load.moves++
			if !t.load.started {
				t.load.asked = ""
			}
		}
	case "Page.frameStoppedLoading", "Page.frameDetached":
		delete(t.after.framesAsked, about.FrameID)
		if about.FrameID == t.id {
			t.load.asked, t.load.started, t.load.stage = "", false, loaded
		}
	}
}

func (t *Tab) noteRequest(frameID, url, disposition, reason string) {
	switch {
	case !isWebURL(url):
	case disposition == "newTab" || disposition == "newWindow":
		t.after.popupsAsked = max(t.after.popupsAsked, 1)
	case disposition != "currentTab":
	case frameID == t.id:
		t.load.asked = url
	case reason == "anchorClick" || reason == "formSubmissionGet" || reason == "formSubmissionPost":
		if t.after.framesAsked == nil {
			t.after.framesAsked = map[string]bool{}
		}
		t.after.framesAsked[frameID] = true
	}
}

func (t *Tab) noteCommit(frame wireFrame, complete bool) {
	t.load = loadState{
		commits: t.load.commits + 1, moves: t.load.moves + 1, stage: committed,
		loader: frame.LoaderID, unreachable: frame.UnreachableURL != "",
	}
	if complete {
		t.load.stage = loaded
	}
	t.after.framesAsked = nil
	t.network.leavePage(frame.LoaderID)
	t.unblock()
	if t.waking.users > 0 {
		t.setAwake(true) // it was refused if the call began between two documents
	}
}

// describeLoad adds to change where the tab has gone since before.
func (t *Tab) describeLoad(before loadState, change *Change) {
	if now := t.frames[t.id].url; t.load.commits != before.commits || now != before.url {
		change.URL = now
	}
	if t.load.started && t.dialog == nil {
		change.Loading = t.load.asked
	}
	if request := t.network.find(t.load.loader); t.load.commits != before.commits {
		if t.load.unreachable {
			change.LoadError = "the page could not be loaded"
		}
		if request != nil && request.Error != "" && t.load.unreachable {
			change.LoadError = request.Error
		}
		if request != nil && request.Status >= 400 {
			change.Status = request.Status
		}
	}
}
