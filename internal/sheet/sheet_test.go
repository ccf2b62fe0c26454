package sheet

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"item,price\nKettle,\"1,50\"\n":              `["item" "price"] 2["Kettle" "1,50"]`,
		"item;price\nKettle;1,50":                    `["item" "price"] 2["Kettle" "1,50"]`,
		"\"a,b,c\";d\n1;2":                           `["a,b,c" "d"] 2["1" "2"]`,
		"item\tprice\n\t2\n":                         `["item" "price"] 2["" "2"]`,
		"sep=:\nitem:price\na,b:2\n":                 `["item" "price"] 2["a,b" "2"]`,
		";;\n\nitem;price;\n;;\n\"a\nb\";2;\n\nc;\n": `["item" "price"] 5["a\nb" "2"] 7["c" ""]`,
		"item, price\n a , \"2\"\n":                  `["item" "price"] 2["a" "2"]`,
		"item\nKettle, blue\n":                       "row 2 of f has 2 cells",
		"Orders\nitem,price\na,1\n":                  "title above the header",
		"item,price\na\n":                            "row 2 of f has 1 of the header's 2 cells",
		"item,price\na,1\nItem,Price\n":              "row 3 of f repeats the header",
		"item,price\n\"a,1\nb,2\n":                   "quote at line 2",
		"item,price\na,1\nTotal:,1\n":                "row 3 of f looks like a total",
		"item,price\n,\n":                            "no rows",
		"":                                           "no rows",
		"n\n" + strings.Repeat("1\n", MaxRows+1):     "over 10000 rows",
	} {
		sheet, err := Parse("f", text)
		got := fmt.Sprintf("%q", sheet.Header)
		for _, row := range sheet.Rows {
			got += fmt.Sprintf(" %d%q", row.Number, row.Cells)
		}
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %.200s, %v; want %s", text, got, err, want)
		}
	}
}
