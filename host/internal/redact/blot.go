package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Blotter hides a set of passwords, however an address, JSON or HTML spells them. The zero value hides nothing.
type Blotter struct {
	patterns []*pattern
	// shownTo, if set, remembers the blots.
	shownTo *Typed
}

// newBlotter hides some texts everywhere, and others only in the parameters of addresses.
func newBlotter(everywhere, inParameters Passwords) Blotter {
	patterns := patternsOf(inParameters)
	for _, p := range patterns {
		p.onlyInParameters = true
	}
	patterns = append(patternsOf(everywhere), patterns...)
	// The longest goes first, or a part of it would leave the rest to be read.
	slices.SortStableFunc(patterns, func(a, b *pattern) int { return cmp.Compare(len(b.password), len(a.password)) })
	return Blotter{patterns: patterns}
}

// Unremembered is the same blotter for text that no agent will type back.
func (b Blotter) Unremembered() Blotter { return Blotter{patterns: b.patterns} }

// Empty reports whether there is nothing to hide.
func (b Blotter) Empty() bool { return len(b.patterns) == 0 }

// Blot hides the passwords in a text.
func (b Blotter) Blot(text string) string {
	blotted := text
	for _, p := range b.patterns {
		blotted = p.blot(blotted)
	}
	if b.shownTo != nil {
		b.shownTo.NoteBlotted(text, blotted)
	}
	return blotted
}

func (p *pattern) blot(text string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		end := 0
		if text[at] == ellipsis[0] && strings.HasPrefix(text[at:], ellipsis) {
			if end = p.endOfTail(text, at+len(ellipsis)); end > 0 {
				at += len(ellipsis)
			}
		}
		if end == 0 && p.starts[text[at]] {
			end = p.end(text, at)
		}
		if end > at && p.counts(text[:at], text[end:]) {
			out.WriteString(text[done:at] + Mark)
			done, at = end, end-1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
