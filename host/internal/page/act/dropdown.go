package act

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/keys"
	"github.com/webhelm/webhelm/host/internal/page/world"
)

// DropdownOption is one line of a Dropdown.
type DropdownOption struct {
	Label    string `json:"label"`
	Group    string `json:"group"`
	Disabled bool   `json:"disabled"`
	Selected bool   `json:"selected"`
}

type (
	takeDropdownArgs struct {
		Clicked bool `json:"clicked"`
	}
	dropdownChoiceArgs struct {
		Index int `json:"index"`
	}
)

var (
	takeDropdown        = world.Define[takeDropdownArgs, []DropdownOption]("takeDropdown")
	beginDropdownChoice = world.Define[dropdownChoiceArgs, bool]("beginDropdownChoice")
	endDropdownChoice   = world.Define[none, none]("endDropdownChoice")
)

// Dropdown is the list of a <select> that the person has opened, which is in no picture of the page.
type Dropdown struct {
	Options []DropdownOption

	tab *page.Tab
	doc *world.Document
}

// TakeDropdown closes the list that the person's last click, or else their key for that, has opened, and returns it. Without one it returns nil.
func TakeDropdown(ctx context.Context, t *page.Tab, clicked bool) *Dropdown {
	// A frame that does not answer has opened none.
	all, _ := world.InFrames(ctx, t.Docs, t.Frames.All(), func(ctx context.Context, doc *world.Document) (Dropdown, error) {
		options, err := takeDropdown.Call(ctx, doc, takeDropdownArgs{clicked})
		return Dropdown{options, t, doc}, err
	})
	for _, found := range all {
		if len(found.Options) > 0 {
			return &found
		}
	}
	return nil
}

// Choose picks one of the Options, and the page hears one change.
func (d *Dropdown) Choose(ctx context.Context, index int, mac bool) error {
	byKey, err := beginDropdownChoice.Call(ctx, d.doc, dropdownChoiceArgs{index})
	if err != nil {
		return err
	}
	if byKey && !mac { // there the key would open the list again
		downAndUp := keys.MustPress("ArrowDown", false)
		d.tab.Channel().Send(downAndUp[0])
		if err := d.tab.Channel().Send(downAndUp[1]).Wait(ctx, nil); err != nil {
			return err
		}
	}
	_, _ = endDropdownChoice.AfterInput(ctx, d.doc, none{}) // the choice may have left the page
	return nil
}
