package roster

import (
	"cmp"
	"slices"

	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/write"
)

// Prompt is a held write, or a refused one, as every state lists it. Its Details are large, and are sent when asked for.
type Prompt struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Target  string `json:"target"`
	Agent   string `json:"agent"`
	Site    string `json:"site"`
	Step    string `json:"step"`
	Row     string `json:"row"`
	// Identity is the one that the agent acts as, or "".
	Identity string `json:"identity"`
	// Deletes is set if any of its writes does.
	Deletes bool           `json:"deletes"`
	Since   int64          `json:"since"`
	Expires int64          `json:"expires"`
	Choices []inbox.Choice `json:"choices"`
}

func promptOf(request inbox.Request) Prompt {
	approval := request.Approval
	return Prompt{
		ID: request.ID, Session: request.Session, Target: request.Target, Agent: request.Agent, Site: request.Site, Step: approval.Step, Row: approval.Row,
		Deletes: slices.ContainsFunc(approval.Writes, func(w write.Description) bool { return w.Deletes }),
		Since:   request.Since.UnixMilli(), Expires: approval.Expires.UnixMilli(), Choices: request.Choices(),
	}
}

// Prompts lists the held writes of one browser, or with "" of all, oldest first.
func Prompts(overview []session.WorkspaceView, browserKey string) []Prompt {
	prompts := []Prompt{}
	for _, workspace := range overview {
		for _, s := range workspace.Sessions {
			for _, request := range s.Requests {
				if request.Approval != nil && (browserKey == "" || s.Browser == browserKey) {
					prompt := promptOf(request)
					prompt.Identity = s.Identity
					prompts = append(prompts, prompt)
				}
			}
		}
	}
	slices.SortStableFunc(prompts, func(a, b Prompt) int { return cmp.Compare(a.Since, b.Since) })
	return prompts
}

// Permissions are what the person has allowed and forbidden, and what was refused for it.
type Permissions struct {
	Refusals []Prompt           `json:"refusals"`
	Grants   []consent.Grant    `json:"grants"`
	Rules    []consent.SiteRule `json:"rules"`
}

// PermissionsOf has the refusals of one browser, or with "" of all. Grants and rules bind every browser.
func PermissionsOf(controls Controls, overview []session.WorkspaceView, browserKey string) Permissions {
	all := Permissions{Refusals: []Prompt{}, Grants: controls.Consent().Grants(), Rules: controls.Consent().Rules()}
	for _, refusal := range controls.Inbox().Refusals() {
		if browserKey != "" && refusal.Browser != browserKey {
			continue
		}
		shown := promptOf(refusal)
		if browserOf(overview, refusal.Session) == "" { // that grant would end with a session which has stopped
			shown.Choices = slices.DeleteFunc(shown.Choices, func(choice inbox.Choice) bool { return choice == inbox.GrantSite })
		}
		all.Refusals = append(all.Refusals, shown)
	}
	return all
}

// Details is the message with the rest of a Prompt.
type Details struct {
	Type         string              `json:"type"`
	Ask          string              `json:"ask"`
	Confirmation string              `json:"confirmation"`
	Writes       []write.Description `json:"writes"`
	Picture      []byte              `json:"jpeg,omitempty"`
}

// DetailsOf reports false for a prompt that has gone. The next state says so.
func DetailsOf(controls Controls, id string) (Details, bool) {
	request, _ := controls.Inbox().Find(id)
	approval := request.Approval
	if approval == nil {
		return Details{}, false
	}
	return Details{Type: "details", Ask: id, Confirmation: approval.Confirmation, Writes: approval.Writes, Picture: approval.Picture}, true
}
