package write

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/internal/plainjson"
)

// Shape is what a grant covers: the requests that differ from one at most in their ids and values.
type Shape struct {
	// Key is a hash, so that no part of a request is stored. Keys are stored with grants, and so must not change.
	Key string
	// Grantable is false if a request of this shape may do anything, or takes something away.
	Grantable bool
}

// Shape has the true method, the host, the path without its ids, the operations and the names of all fields.
// Without the names, a grant for WordPress's search would cover its Empty Trash.
func (r Request) Shape() Shape {
	fields := r.fields()
	host, path, _ := r.address()
	var names []string
	for _, field := range r.operations(fields) {
		names = append(names, compiled().digits.ReplaceAllString(field.Name, "*")+"="+withoutIDs(field.Value))
	}
	// A grant for a SELECT would pass an UPDATE.
	holdsCode := false
	for _, field := range fields {
		names = append(names, compiled().digits.ReplaceAllString(field.Name, "*"))
		holdsCode = holdsCode || field.Name == bodyName || compiled().code.MatchString(field.Name) && strings.ContainsAny(strings.TrimSpace(field.Value), " \t\n{")
	}
	slices.Sort(names)
	sum := sha256.Sum256(plainjson.Must([]any{r.trueMethod(fields), host, withoutIDs(path), slices.Compact(names)}))
	return Shape{Key: hex.EncodeToString(sum[:16]), Grantable: !holdsCode && !r.Partial && !r.deletes(fields)}
}

func withoutIDs(path string) string {
	segments := strings.Split(path, "/")
	for i := 1; i < len(segments); i++ {
		segments[i] = compiled().id.ReplaceAllString(segments[i], "*$2")
	}
	return strings.Join(segments, "/")
}

// Identity is equal for a request and its retry, which differ at most in tokens, times and ids of the attempt itself.
func (r Request) Identity() string {
	host, path, _ := r.address()
	fields := slices.DeleteFunc(r.fields(), func(f Field) bool { return isToken(f.Name) || compiled().attempt.MatchString(f.Name+"="+f.Value) })
	if slices.ContainsFunc(fields, func(f Field) bool { return f.Name == bodyName }) {
		fields = append(fields, Field{Value: hex.EncodeToString([]byte(r.Body))})
	}
	sum := sha256.Sum256(plainjson.Must([]any{r.Method, host, path, fields}))
	return string(sum[:])
}
