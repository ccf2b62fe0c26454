// Package nodes is the standard library of pipelines. Each node is defined
// once, here or in jsvm's modules; the compiler, the JSON Schema, `pipeline
// nodes` and the reference all read that definition.
package nodes

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/pipeline/jsvm"
	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/workspace"
)

// Type is the type of an input or an output.
type Type string

// The types. Page and Browser are handles, which no constant can give.
const (
	String  Type = "string"
	Number  Type = "number"
	Boolean Type = "boolean"
	List    Type = "list"
	Object  Type = "object"
	Any     Type = "any"
	Page    Type = "page"
	Browser Type = "browser"
)

// Types lists every type.
func Types() []Type { return []Type{String, Number, Boolean, List, Object, Any, Page, Browser} }

// Fits reports whether two ports may be connected.
func (t Type) Fits(other Type) bool { return t == other || t == Any || other == Any }

// IsHandle reports whether values of the type stand for something in the browser.
func (t Type) IsHandle() bool { return t == Page || t == Browser }

// Port is an input or an output.
type Port struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Optional inputs may stay unbound in a run.
	Optional bool     `json:"optional,omitempty"`
	Choices  []string `json:"choices,omitempty"`
}

// Node is a node type.
type Node struct {
	Name    string `json:"name"`
	Doc     string `json:"doc"`
	Inputs  []Port `json:"inputs"`
	Outputs []Port `json:"outputs"`
	// Unchecked nodes take a value of type any as it is.
	Unchecked bool `json:"-"`
	// Run takes the inputs as a JSON object and returns the outputs as one. It
	// is nil for a node that jsvm runs, and for Call.
	Run func(ctx context.Context, env *Env, inputs json.RawMessage) (json.RawMessage, error) `json:"-"`
}

// Env is what the nodes of one run share.
type Env struct {
	VM       *jsvm.VM
	Browsers *tabs.Browsers
	Log      io.Writer
	// CheckURL refuses an address outside the run's allowed hosts.
	CheckURL func(ctx context.Context, url string) error
	// Writes limits the http nodes too.
	Writes workspace.Writes
}

// Call is the node that runs a function, which only the engine can do.
const Call = "functions::call"

// Input finds a declared input.
func (n *Node) Input(name string) (Port, bool) { return find(n.Inputs, name) }

// Output finds a declared output. A call's depend on the function, so any name may be one.
func (n *Node) Output(name string) (Port, bool) {
	if n.Name == Call {
		return Port{Name: name, Type: Any}, true
	}
	return find(n.Outputs, name)
}

func find(ports []Port, name string) (Port, bool) {
	if i := slices.IndexFunc(ports, func(p Port) bool { return p.Name == name }); i >= 0 {
		return ports[i], true
	}
	return Port{}, false
}

// Package is the part of the name before "::".
func (n *Node) Package() string {
	name, _, _ := strings.Cut(n.Name, "::")
	return name
}

// MustBind reports whether the JSON Schema requires an input. Browsary's
// requires them all; webhelm's own nodes keep their helpers' defaults.
func (n *Node) MustBind(input Port) bool { return !input.Optional || n.Package() != "webhelm" }

// Signature reads "logic::add(a: number, b: number) -> result: number".
func (n *Node) Signature() string {
	signature := fmt.Sprintf("%s(%s)", n.Name, describe(n.Inputs))
	if len(n.Outputs) > 0 {
		signature += " -> " + describe(n.Outputs)
	}
	return signature
}

func describe(ports []Port) string {
	parts := make([]string, len(ports))
	for i, port := range ports {
		parts[i] = port.Name + ": " + string(port.Type)
	}
	return strings.Join(parts, ", ")
}

var library struct {
	once   sync.Once
	all    []*Node
	byName map[string]*Node
}

// All returns every node, package by package.
func All() []*Node {
	library.once.Do(func() {
		library.all = slices.Concat(browserNodes(), scriptNodes(), systemNodes(), httpNodes(), aiNodes(), helperNodes())
		slices.SortStableFunc(library.all, func(a, b *Node) int { return strings.Compare(a.Package(), b.Package()) })
		library.byName = make(map[string]*Node, len(library.all))
		for _, node := range library.all {
			library.byName[node.Name] = node
		}
	})
	return library.all
}

// Lookup returns nil for an unknown name.
func Lookup(name string) *Node {
	All()
	return library.byName[name]
}

// Suggest says what there is in place of an unknown node type.
func Suggest(unknown string) string {
	wanted, _, _ := strings.Cut(unknown, "::")
	var packages, siblings []string
	for _, node := range All() {
		packages = append(packages, node.Package())
		if name, ok := strings.CutPrefix(node.Name, wanted+"::"); ok {
			siblings = append(siblings, name)
		}
	}
	if siblings != nil {
		return wanted + " has " + strings.Join(siblings, ", ")
	}
	return "the packages are " + strings.Join(slices.Compact(packages), ", ")
}

// scriptNodes reads the definitions in jsvm's embedded modules, which fail
// to load only in a broken build.
func scriptNodes() (all []*Node) {
	vm, err := jsvm.New()
	if err != nil {
		panic(err)
	}
	defer vm.Close()
	var definitions []struct {
		*Node
		Unchecked bool `json:"unchecked"`
	}
	if err := vm.Call(context.Background(), "definitions", &definitions); err != nil {
		panic(err)
	}
	for _, definition := range definitions {
		definition.Node.Unchecked = definition.Unchecked
		all = append(all, definition.Node)
	}
	return append(all, &Node{
		Name: Call, Doc: "Runs the function `namespace::name`. Each of its declared outputs can be bound too.",
		Inputs:  []Port{{Name: "identifier", Type: String}, {Name: "args", Type: Object, Optional: true}},
		Outputs: []Port{{Name: "result", Type: Any}},
	})
}
