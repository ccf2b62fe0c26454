package platforms

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
)

const builtin = "builtin"

// Parse reads a manifest. Source names it in errors. Keys that webhelm does
// not know are left alone, since manifests are shared with other tools.
func Parse(source, text string) (*Platform, error) {
	value, err := decodeYAML(text)
	if err != nil {
		return nil, fault.New(fault.InvalidManifest, "%s is not YAML%s", source, whereYAMLFailed(err)).
			Then("correct it there; YAML is indented with spaces, not tabs")
	}
	if value == nil {
		return nil, fault.New(fault.InvalidManifest, "%s is empty", source).Then("give platform, status, last_verified, actions and verification")
	}
	p := &Platform{}
	p.manifest, _ = value.(map[string]any)
	manifest := shape.Lenient("", value)
	manifest.Require("platform", "status", "actions", "verification")
	if _, given := p.manifest["last_verified"]; !given && p.manifest != nil {
		manifest.Fail("last_verified", "is required; it may be null")
	}
	p.Name = manifest.Match("platform", "a name of 1 to 64 characters, without a slash or a colon", func(name string) bool {
		return name != "" && utf8.RuneCountInString(name) <= 64 && !strings.ContainsAny(name, `/\:`) // it becomes part of a folder's name
	})
	p.Aliases = manifest.Strings("aliases")
	p.actions = readActions(manifest.Object("actions"))
	p.fields = readFields(manifest.Object("fields"))
	p.maxImages, _ = dig(p.manifest, "media", "images", "max_count").(int)
	p.NeedsLogin = dig(p.manifest, "authentication", "required") == true
	checkVerification(manifest)
	checkNamed(manifest, "flows", func(flows *Object, name string) { readStatus(flows.Object(name)) })
	checkNamed(manifest, "capabilities", func(capabilities *Object, name string) { capabilities.Bool(name, false) })
	if issues := manifest.Issues(); len(issues) > 0 {
		return nil, fault.New(fault.InvalidManifest, "%s: %s", source, shape.Describe(issues)).Then("correct the manifest")
	}
	return p, nil
}

func readActions(listed *Object) map[string]string {
	actions := map[string]string{}
	for _, name := range listed.Keys() {
		listed.Require(name)
		if _, twice := actions[ActionName(name)]; twice {
			listed.Fail(name, "is listed twice, since _ is read as -")
		}
		file := listed.Match(name, "builtin, or a file inside the platform's folder", func(file string) bool {
			return filepath.IsLocal(strings.ReplaceAll(file, `\`, "/"))
		})
		actions[ActionName(name)] = strings.ReplaceAll(file, `\`, "/")
	}
	return actions
}

func readStatus(holder *Object) string {
	holder.Require("status")
	return holder.OneOf("status", "", "verified", "partially_verified", "migrated_unverified")
}

// checkVerification holds a claim of live verification to its evidence.
func checkVerification(manifest *Object) {
	verification := manifest.Object("verification")
	statuses := []string{readStatus(manifest), readStatus(verification)}
	evidence, _ := verification.Value("evidence")
	if slices.Contains(statuses, "verified") && manifest.Has("verification") && (evidence == nil || evidence == "") {
		verification.Fail("evidence", "is required for the status verified")
	}
}

// checkNamed checks a key that is a list of names, or a map from names.
func checkNamed(manifest *Object, key string, checkEntry func(entries *Object, name string)) {
	value, _ := manifest.Value(key)
	if _, isList := value.([]any); isList {
		manifest.Strings(key)
		return
	}
	entries := manifest.Object(key)
	for _, name := range entries.Keys() {
		checkEntry(entries, name)
	}
}

func dig(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// decodeYAML returns the document as values that JSON can hold.
func decodeYAML(text string) (value any, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || document.IsZero() {
		return nil, err
	}
	retag(&document)
	if err := document.Decode(&value); err != nil {
		return nil, err
	}
	_, err = json.Marshal(value)
	return value, err
}

// retag keeps keys and dates as the text that was written, and reads a plain
// yes or no as Python's YAML does.
func retag(node *yaml.Node) {
	for i, child := range node.Content {
		inMap := node.Kind == yaml.MappingNode
		switch answer := strings.ToLower(child.Value); {
		case child.Kind != yaml.ScalarNode:
			retag(child)
		case inMap && i%2 == 0 && child.Value != "<<", child.ShortTag() == "!!timestamp":
			child.Tag = "!!str"
		case inMap && child.Style == 0 && (answer == "yes" || answer == "no"):
			child.Tag, child.Value = "!!bool", fmt.Sprint(answer == "yes")
		}
	}
}

func whereYAMLFailed(err error) string {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		return ": " + err.Error()
	}
	where := fmt.Sprintf(" at line %d, column %d: %s", load.Mark.Line, load.Mark.Column, load.Message)
	if start := load.ContextMark; start.Line > 0 && start.Line != load.Mark.Line {
		where += fmt.Sprintf(" (%s from line %d, column %d)", load.ContextMsg, start.Line, start.Column)
	}
	return where
}
