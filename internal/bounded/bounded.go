// Package bounded keeps lists and texts from growing without end.
package bounded

import "slices"

// Text cuts a text after limit characters. The … that marks the cut also lets the start of a secret be blotted out.
func Text(text string, limit int) string {
	for at := range text {
		if limit--; limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Append adds item, and drops the oldest if the list has limit items already. It may change list in place.
func Append[T any](list []T, limit int, item T) []T {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
