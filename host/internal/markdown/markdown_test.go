package markdown

import (
	"testing"

	"github.com/webhelm/webhelm/host/internal/redact"
)

func TestSecretsAreBlottedBeforeTheConversion(t *testing.T) {
	blotter := redact.Passwords{"one\n# two", "a*b_[c]", "code"}.Blotter()
	got, err := FromHTML("<p>is one<br># two<br>and a*b_[c]</p><p><code>x</code> *y*</p>", "", blotter.Blot)
	if want := "is ***  \nand ***\n\n`x` \\*y*"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
