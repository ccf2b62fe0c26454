package pipeline

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/pipeline/graph"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/internal/textfile"
)

// functions finds what functions::call names. A function is known by the
// namespace and name inside its file, wherever below the folder that lies.
type functions struct {
	folder   string
	compiled map[string]*prepared
	files    map[string][]functionFile // nil until the first search
	// unreadable are the files that might have held a function that is not found.
	unreadable []string
}

type functionFile struct {
	path   string
	source json.RawMessage
}

func newFunctions(folder string, main *graph.Program) *functions {
	f := &functions{folder: folder, compiled: map[string]*prepared{}}
	if main.IsFunction() {
		f.compiled[main.Signature.Name] = &prepared{Program: main}
	}
	return f
}

func (f *functions) find(ctx context.Context, identifier string) (*prepared, error) {
	if known := f.compiled[identifier]; known != nil {
		return known, nil
	}
	if f.folder == "" {
		return nil, fault.New(fault.NotFound, "there is no function %q", identifier).Then("name the folder that holds it with --functions")
	}
	if f.files == nil {
		if err := f.index(settings.From(ctx)); err != nil {
			return nil, err
		}
	}
	switch found := f.files[identifier]; len(found) {
	case 0:
		cause := append([]string{"it has " + describeNames(f.files)}, f.unreadable...)
		return nil, fault.New(fault.NotFound, "there is no function %q in %s: %s", identifier, f.folder, strings.Join(cause, "; "))
	case 1:
		program, errs := graph.Compile(found[0].source)
		if errs != nil {
			failure := CompileFailure(errs)
			return nil, fault.New(failure.Code, "%s: %s", found[0].path, failure.Cause).Then("run `webhelm pipeline check` on that file")
		}
		f.compiled[identifier] = &prepared{Program: program}
		return f.compiled[identifier], nil
	default:
		return nil, fault.New(fault.InvalidArgument, "both %s and %s define %s", found[0].path, found[1].path, identifier).Then("rename or remove one")
	}
}

func describeNames(files map[string][]functionFile) string {
	if len(files) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(files)), ", ")
}

func (f *functions) index(caller settings.Caller) error {
	root, err := caller.Path(f.folder)
	if err != nil {
		return err
	}
	f.files = map[string][]functionFile{}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fault.New(fault.FileError, "cannot read the functions in %s: %v", f.folder, err).Then("name a folder with --functions")
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".json"):
			f.add(caller, filepath.Join(root, name))
		}
		return nil
	})
}

func (f *functions) add(caller settings.Caller, path string) {
	var source json.RawMessage
	path, err := caller.Path(path) // a link may lead out of a confined caller's folders
	if err == nil {
		source, err = textfile.ReadJSON(path)
	}
	if err != nil {
		f.unreadable = append(f.unreadable, fault.From(err).Cause)
	} else if identifier := graph.Identifier(source); identifier != "" {
		f.files[identifier] = append(f.files[identifier], functionFile{path, source})
	}
}
