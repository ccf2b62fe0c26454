// Package bounded keeps lists from growing without end.
package bounded

import "slices"

// Append adds item, and drops the oldest if the list has limit items already. It may change list in place.
func Append[T any](list []T, limit int, item T) []T {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
