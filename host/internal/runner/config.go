package runner

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// configPlaceholder stands, in a string of a Browser Workspace action, for the path of its config.
const configPlaceholder = "__CFG_PATH__"

func (job Job) isFromBrowserWorkspace() bool { return strings.Contains(job.source, configPlaceholder) }

// withConfigFile returns an action's source, with its config in a private file if it asks for one, until remove is called.
func withConfigFile(job Job) (source string, remove func(), err error) {
	if !job.isFromBrowserWorkspace() {
		return job.source, func() {}, nil
	}
	file, err := os.CreateTemp("", "webhelm-config-*.json")
	if err != nil {
		return "", nil, fault.New(fault.FileError, "cannot write the action's config: %v", err).Then("check the temporary folder")
	}
	remove = func() { _ = os.Remove(file.Name()) }
	if err := cmp.Or(json.NewEncoder(file).Encode(job.Config), file.Close()); err != nil {
		remove()
		return "", nil, fault.New(fault.FileError, "cannot write the action's config: %v", err).Then("check the temporary folder")
	}
	inString := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`).Replace(filepath.ToSlash(file.Name()))
	return strings.ReplaceAll(job.source, configPlaceholder, inString), remove, nil
}
