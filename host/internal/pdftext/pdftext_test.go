package pdftext

import "testing"

func TestLinesComeInReadingOrder(t *testing.T) {
	// Each line is given by its words as they stand from the left, each with its letters from the left.
	for want, drawn := range map[string]string{
		"אבג דה":            "הד גבא",
		"אב 1,250.50 גד":    "דג 1,250.50 בא",
		"אב 12 34":          "34 12 בא",
		"אבגד Go 2 הוז":     "זוה Go 2 דגבא",
		"Paid to אב גד now": "Paid to דג בא now",
		"אב (גד)":           "(דג) בא",
	} {
		var line []glyph
		for _, char := range drawn {
			line = append(line, glyph{text: string(char), x: float64(len(line))})
		}
		if got := inReadingOrder(line); got != want+"\n" {
			t.Errorf("got %+q, want %+q", got, want)
		}
	}
}

func TestAFormsValuesFollowItsText(t *testing.T) {
	const file = `%PDF-1.7
1 0 obj<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R 6 0 R 7 0 R]>>>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Annots[5 0 R 6 0 R 7 0 R]
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj
4 0 obj<</Length 36>>stream
BT /F 9 Tf 10 280 Td (Permit) Tj ET
endstream endobj
5 0 obj<</Subtype/Widget/FT/Tx/T(f1)/TU(Holder)/V(Ines Roy)/Rect[10 250 90 270]>>endobj
6 0 obj<</Subtype/Widget/FT/Tx/T(Plate)/Rect[10 220 90 240]>>endobj
7 0 obj<</Subtype/Widget/FT/Btn/T(Resident)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>/Rect[10 200 20 210]>>endobj
trailer<</Root 1 0 R>>
%%EOF`
	const want = "Permit\n\n(form fields)\nHolder: Ines Roy\nPlate: (empty)\nResident: checked"
	if pages, err := Pages(t.Context(), []byte(file)); err != nil || len(pages) != 1 || pages[0] != want {
		t.Errorf("got %q, %v", pages, err)
	}
}
