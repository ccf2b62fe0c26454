package helper

import "testing"

func TestCSVHoldsNoFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=A1": "'=A1", "@x": "'@x", "-2+3": "'-2+3", "+49 30 1234": "'+49 30 1234", "-cmd": "'-cmd",
		"-5": "-5", "+1.5": "+1.5", "-12 %": "-12 %", "-1,5": `"-1,5"`, "a=b": "a=b", "-": "-", "": `""`,
	} {
		if got := string(asCSV([][]string{{cell}})); got != "\ufeff"+want+"\r\n" {
			t.Errorf("%q is written as %q", cell, got)
		}
	}
}
