package tab

import (
	"fmt"
	"slices"
	"sync"

	"github.com/webhelm/webhelm/internal/bounded"
)

// MaxNotices bounds each kind of notice in one look.
const MaxNotices = 5

// Notices are things that happened in the tab and that a script may not have printed. The next look shows them.
type Notices struct {
	mu    sync.Mutex
	texts []string
	// untilEnter is the text of a notice that the Enter key makes untrue.
	untilEnter string
}

// Add keeps a notice.
func (n *Notices) Add(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.texts = bounded.Append(n.texts, MaxNotices, fmt.Sprintf(format, args...))
}

// ExpireOnEnter names the notice that NoteEnter withdraws, in place of any earlier one.
func (n *Notices) ExpireOnEnter(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.untilEnter = text
}

// NoteEnter records that the Enter key was pressed.
func (n *Notices) NoteEnter() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if at := slices.Index(n.texts, n.untilEnter); at >= 0 {
		n.texts = slices.Delete(n.texts, at, at+1)
	}
	n.untilEnter = ""
}

// Take returns the notices and forgets them.
func (n *Notices) Take() (texts []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	texts, n.texts = n.texts, nil
	return texts
}

// The methods below tell the tab what only the browser's own CDP session, or the tab's owner, can see.

// NoteCrash records that the tab's renderer has died.
func (t *Tab) NoteCrash() { t.Dialogs.noteCrash() }

// NotePopup records a tab that this one opened.
func (t *Tab) NotePopup(targetID string) {
	t.Effects.Update(func(e *Effects) { e.Popups = append(e.Popups, targetID) })
	t.Notices.Add("a tab opened: switch_tab(%q)", targetID)
}

// NoteOffer records that the person has offered the session one of their tabs.
func (t *Tab) NoteOffer(targetID string) {
	t.Notices.Add("the person offers you a tab: claim_tab(%q)", targetID)
}

// NoteDownload records a download that this tab, or a popup of its, began.
func (t *Tab) NoteDownload(filename string) {
	t.Effects.Update(func(e *Effects) { e.Download, e.FramesLoading = &Download{filename}, nil })
	t.Loads.abandon()
	t.Notices.Add("downloading %q: wait_for_download()", bounded.Text(filename, 100))
}

// NoteBlocked records a blocked load. One in a frame does not fail its page.
func (t *Tab) NoteBlocked(load BlockedLoad) {
	now := t.Loads.Get()
	byPage := load.LoaderID == "" || load.LoaderID == now.plainLoader
	t.Effects.Update(func(e *Effects) {
		e.blocked = append(e.blocked, Blocked{BlockedLoad: load, Commits: now.Commits, ByPage: byPage})
	})
}

// NotePrompt records that the page asked for one of Chrome's own prompts.
func (t *Tab) NotePrompt(note string) {
	t.Effects.Update(func(e *Effects) { e.Prompt = note })
	t.Notices.Add("%s", note)
}
