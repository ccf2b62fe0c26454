package graph

import "fmt"

// Error is one reason why a pipeline does not compile. Type is stable.
type Error struct {
	Type     string `json:"type"`
	Message  string `json:"message"`
	NodeName string `json:"nodeName,omitempty"`
	Detail
}

// Detail points at the part of a node that an Error is about.
type Detail struct {
	PropertyName        string   `json:"propertyName,omitempty"`
	NodeType            string   `json:"nodeType,omitempty"`
	InputName           string   `json:"inputName,omitempty"`
	OutputName          string   `json:"outputName,omitempty"`
	Dependency          string   `json:"dependency,omitempty"`
	ReferenceNodeName   string   `json:"referenceNodeName,omitempty"`
	ReferenceOutputName string   `json:"referenceOutputName,omitempty"`
	Cycle               []string `json:"cycle,omitempty"`
}

// problems collects the errors of one compilation.
type problems struct{ list []Error }

func (p *problems) add(kind, node string, detail Detail, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if node != "" {
		message = fmt.Sprintf("node %q: %s", node, message)
	}
	p.list = append(p.list, Error{Type: kind, Message: message, NodeName: node, Detail: detail})
}
