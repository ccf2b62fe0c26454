package write

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type readPatterns struct{ graphQLToken, heartbeat *regexp.Regexp }

var reading = sync.OnceValue(func() readPatterns {
	return readPatterns{
		graphQLToken: regexp.MustCompile(`(?s)#[^\r\n]*|"""(?:\\"""|.)*?"""|"(?:[^"\\]|\\.)*"|\w+|\.\.\.|[^\s,]`),
		heartbeat:    regexp.MustCompile(`(?i)^(\s*|\d|\d?probe|p[io]ng|heartbeat|keep_?alive)$`),
	}
})

// isHeartbeat reports whether a WebSocket's message only keeps it open.
func (r Request) isHeartbeat() bool {
	fields := r.fields()
	names := slices.Concat(r.operations(fields), slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Name != "3" })) // Phoenix's place for it
	return reading().heartbeat.MatchString(r.Body) ||
		slices.ContainsFunc(names, func(f Field) bool { return len(f.Value) > 1 && reading().heartbeat.MatchString(f.Value) })
}

// onlyQueries reports whether the body holds GraphQL that changes nothing, and nothing else.
func (r Request) onlyQueries() bool {
	if r.Partial || r.trueMethod(nil) != r.Method {
		return false
	}
	if strings.HasPrefix(r.Headers.Get("Content-Type"), "application/graphql") && isQuery(r.Body) {
		return true
	}
	body, _ := r.jsonBody()
	if message, ok := body.(map[string]any); ok && r.Method == Message {
		body = message["payload"]
	}
	batch, isBatch := body.([]any)
	if !isBatch {
		batch = []any{body}
	}
	return len(batch) > 0 && !slices.ContainsFunc(batch, func(item any) bool {
		call, _ := item.(map[string]any)
		document, _ := call["query"].(string)
		return !isQuery(document) || slices.ContainsFunc(slices.Collect(maps.Keys(call)), func(key string) bool {
			return !slices.Contains([]string{"query", "variables", "operationName", "extensions"}, key)
		})
	}) && (r.Method == Message || r.Method == "POST")
}

func isQuery(document string) bool {
	kinds := definitions(document)
	return len(kinds) > 0 && !slices.ContainsFunc(kinds, func(kind string) bool {
		return kind != "query" && kind != "subscription" && kind != "fragment"
	})
}

// definitions returns the keyword of each definition in a GraphQL document, or nil if it is not one.
func definitions(document string) (kinds []string) {
	depth, begins, previous := 0, true, ""
	for _, token := range reading().graphQLToken.FindAllString(document, -1) {
		if token[0] == '#' {
			continue
		}
		if previous == "{" && token[0] == '"' { // JSON
			return nil
		}
		if begins {
			kinds, begins = append(kinds, strings.Replace(token, "{", "query", 1)), false
		}
		switch previous = token; token {
		case "{", "(":
			depth++
		case "}", ")":
			depth--
			begins = depth == 0 && token == "}"
		}
	}
	if !begins {
		return nil
	}
	return kinds
}
