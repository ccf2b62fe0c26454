package gateway

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// params are those of the commands that are emulated.
type params struct {
	TargetID     string       `json:"targetId"`
	SessionID    string       `json:"sessionId"`
	URL          string       `json:"url"`
	Discover     bool         `json:"discover"`
	AutoAttach   bool         `json:"autoAttach"`
	Flatten      bool         `json:"flatten"`
	Filter       targetFilter `json:"filter"`
	Behavior     string       `json:"behavior"`
	DownloadPath string       `json:"downloadPath"`
}

func (c *client) handle(cmd command) {
	from := c.virtual[cmd.SessionID] // nil on a CDP session that Chrome knows
	known := cmd.SessionID
	if from != nil {
		known = ""
	}
	if domain, _, _ := strings.Cut(cmd.Method, "."); domain == "Target" || domain == "Browser" {
		var given params
		_ = json.Unmarshal(cmd.Params, &given) // the guard, or Chrome, refuses what is malformed
		if c.emulateBrowser(cmd, given) || c.emulateTargets(cmd, from, given) {
			return
		}
	} else if from != nil && cmd.Method == "Runtime.runIfWaitingForDebugger" ||
		cmd.Method == "Emulation.setFocusEmulationEnabled" { // every tab has it, and it can crash the opener of a new popup
		c.answer(cmd, object{})
		return
	}
	c.forward(cmd, known)
}

// emulateBrowser answers what clients ask of the browser and its window, which others share.
func (c *client) emulateBrowser(cmd command, given params) (handled bool) {
	window := object{"left": 0, "top": 0, "width": 1280, "height": 720, "windowState": "normal"}
	switch cmd.Method {
	case "Browser.close":
		c.answer(cmd, object{})
		c.leave()
	case "Browser.setDownloadBehavior":
		if err := c.downloads.configure(c.caller, given.Behavior, given.DownloadPath); err != nil {
			c.refuse(cmd, err)
		} else {
			c.answer(cmd, object{})
		}
	case "Browser.getWindowForTarget", "Browser.getWindowBounds":
		c.answer(cmd, object{"windowId": 1, "bounds": window})
	case "Browser.setWindowBounds":
		c.answer(cmd, object{}) // Playwright sends it beside the viewport emulation that does the work
	case "Target.getBrowserContexts":
		c.answer(cmd, object{"browserContextIds": []string{}})
	case "Target.createTarget":
		c.createTarget(cmd, given.URL)
	case "Target.createBrowserContext":
		c.refuse(cmd, fault.New(fault.NotAllowed, "a new browser context would hold tabs that nobody owns").
			Then("use the existing context; for a cookie jar of its own, start the session with --isolated"))
	default:
		return false
	}
	return true
}

// emulateTargets answers the Target domain for the browser and for tab targets.
func (c *client) emulateTargets(cmd command, from *virtualSession, given params) (handled bool) {
	switch named := c.virtual[given.SessionID]; {
	case cmd.Method == "Target.setDiscoverTargets":
		if from != nil {
			c.setDiscover(from, given)
		}
		c.answer(cmd, object{})
	case cmd.Method == "Target.getTargets":
		c.answer(cmd, object{"targetInfos": c.describeAll(given.Filter)})
	case cmd.Method == "Target.detachFromTarget" && named != nil && given.SessionID != "":
		c.closeVirtual(named)
		c.answer(cmd, object{})
	case from == nil:
		return false
	case cmd.Method == "Target.setAutoAttach" && (given.Flatten || !given.AutoAttach):
		c.setAutoAttach(from, given, func() { c.answer(cmd, object{}) })
	case cmd.Method == "Target.attachToBrowserTarget":
		c.answer(cmd, object{"sessionId": c.openVirtual(from, browserInfo(), "").id})
	case cmd.Method == "Target.attachToTarget" && given.Flatten:
		c.attachByCommand(cmd, from, given.TargetID)
	case cmd.Method == "Target.getTargetInfo":
		info := c.describe(cmp.Or(given.TargetID, from.targetID))
		if info == nil {
			return false
		}
		c.answer(cmd, object{"targetInfo": info})
	default:
		return false
	}
	return true
}

func (c *client) attachByCommand(cmd command, from *virtualSession, targetID string) {
	if pageID, isTab := strings.CutPrefix(targetID, tabPrefix); isTab && c.pages[pageID] != nil {
		c.answer(cmd, object{"sessionId": c.openVirtual(from, c.describe(targetID), pageID).id})
		return
	}
	c.attach(from, targetID, func(sessionID string, err error) {
		if err != nil {
			c.refuse(cmd, err)
		} else {
			c.answer(cmd, object{"sessionId": sessionID})
		}
	})
}
