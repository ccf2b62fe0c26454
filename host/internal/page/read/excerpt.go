package read

import (
	"fmt"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// Excerpt is the part of a long text that a caller asks for, in characters.
type Excerpt struct{ Start, MaxChars int }

// Of cuts text at the end of a line if it can. It then adds a last line, within MaxChars, that says how to go on.
func (e Excerpt) Of(text string) (string, error) {
	if e.MaxChars < 1 || e.Start < 0 {
		return "", fault.New(fault.InvalidArgument, "max_chars is %d and start is %d", e.MaxChars, e.Start).Then("give a positive max_chars, and a start from 0")
	}
	chars := []rune(text)
	if e.Start > len(chars) {
		return "", fault.New(fault.InvalidArgument, "start is %d, and there are only %d characters", e.Start, len(chars)).Then("read again from start=0")
	}
	rest := chars[e.Start:]
	if len(rest) <= e.MaxChars {
		return string(rest), nil
	}
	const note = "\n… cut, of %d characters; go on with start=%d"
	room := max(e.MaxChars-len(fmt.Sprintf(note, len(chars), len(chars))), (e.MaxChars+1)/2)
	kept := string(rest[:room])
	if lineEnd := strings.LastIndexByte(kept, '\n'); lineEnd > len(kept)/2 {
		kept = kept[:lineEnd+1]
	}
	return kept + fmt.Sprintf(note, len(chars), e.Start+len([]rune(kept))), nil
}
