package session

import (
	"context"
	"strings"
	"unicode"
)

const maxAgentName = 64

type agentKey struct{}

// WithAgent names what drives the sessions that are started under ctx, such as an MCP client or a pipeline.
func WithAgent(ctx context.Context, name string) context.Context {
	words := strings.FieldsFunc(name, func(char rune) bool { return char == ' ' || !unicode.IsPrint(char) })
	tidy := []rune(strings.Join(words, " "))
	return context.WithValue(ctx, agentKey{}, string(tidy[:min(len(tidy), maxAgentName)]))
}

// AgentOf returns the name that WithAgent gave, or "".
func AgentOf(ctx context.Context) string {
	name, _ := ctx.Value(agentKey{}).(string)
	return name
}
