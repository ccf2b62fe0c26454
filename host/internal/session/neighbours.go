package session

import "github.com/webhelm/webhelm/host/internal/page"

// neighbours lists the attached tabs, of any session, that are in this tab's cookie jar. It is among them.
func (t *ownedTab) neighbours() (tabs []*page.Tab) {
	b := t.set.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.targets[t.TargetID]
	for id, known := range b.targets {
		if other := b.ownedLocked(id); own != nil && other != nil && other.page != nil && known.browserContextID == own.browserContextID {
			tabs = append(tabs, other.page)
		}
	}
	return tabs
}
