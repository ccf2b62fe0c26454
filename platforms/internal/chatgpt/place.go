package chatgpt

import (
	"net/url"
	"strings"

	"github.com/google/uuid"
)

const (
	projectsPath  = "/projects"
	sourcesQuery  = "?tab=sources"
	projectPrefix = "g-p-"
)

// place is where a message goes: a saved conversation, or without one the new
// chat of the account or of a Project.
type place struct{ project, conversation string }

func (p place) path() string {
	switch {
	case p.project == "" && p.conversation == "":
		return "/"
	case p.project == "":
		return "/c/" + p.conversation
	case p.conversation == "":
		return "/g/" + p.project + "/project"
	}
	return "/g/" + p.project + "/c/" + p.conversation
}

// placeOf reads a URL on the origin. A new chat's provisional address,
// /c/local-chatgpt%3A<uuid>, is no place.
func placeOf(origin, address string) (place, bool) {
	parsed, err := url.Parse(address)
	if err != nil || !strings.EqualFold(parsed.Scheme+"://"+parsed.Host, origin) {
		return place{}, false
	}
	var found place
	parts := strings.Split(strings.Trim(parsed.Path, "/"), "/")
	if len(parts) > 2 && parts[0] == "g" {
		found.project, parts = parts[1], parts[2:]
	}
	if len(parts) == 2 && parts[0] == "c" && isUUID(parts[1]) {
		found.conversation = strings.ToLower(parts[1])
		return found, true
	}
	return found, len(parts) == 1 && (parts[0] == "" || parts[0] == "project" && found.project != "")
}

// isAt reports whether a URL shows the place. The site may move a conversation
// under another Project id, and may append a Project's name to its id.
func (p place) isAt(origin, address string) bool {
	shown, ok := placeOf(origin, address)
	if !ok || shown.conversation != p.conversation {
		return false
	}
	return p.conversation != "" || shown.project == p.project ||
		p.project != "" && (strings.HasPrefix(shown.project, p.project+"-") || strings.HasPrefix(p.project, shown.project+"-"))
}

func isLoginURL(origin, address string) bool {
	if _, ok := placeOf(origin, address); ok {
		return false // a Project may be called "login"
	}
	return strings.Contains(address, "/auth/") || strings.Contains(address, "login")
}

// isPrefilling reports that the site has yet to move ?prompt= into the composer.
func isPrefilling(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Query().Has("prompt")
}

func withoutQuery(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}

func projectSegment(id string) string {
	if id == "" || strings.HasPrefix(id, projectPrefix) {
		return id
	}
	return projectPrefix + id
}

func isUUID(text string) bool { return len(text) == 36 && uuid.Validate(text) == nil }
