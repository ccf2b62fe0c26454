package pdftext

import (
	"cmp"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/responses"
)

// formText lists a page's fields, whose values are no part of its text.
func formText(fields []responses.FormField) string {
	var lines []string
	for _, field := range fields {
		value := strings.Join(field.Values, ", ")
		switch {
		case field.Type == enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON || field.Type == enums.FPDF_FORMFIELD_TYPE_SIGNATURE:
			continue
		case field.Type == enums.FPDF_FORMFIELD_TYPE_CHECKBOX:
			value = "unchecked"
			if field.IsChecked != nil && *field.IsChecked {
				value = "checked"
			}
		case value == "" && field.Value != nil:
			value = *field.Value
		}
		lines = append(lines, cmp.Or(field.ToolTip, field.Name)+": "+cmp.Or(strings.Join(strings.Fields(value), " "), "(empty)"))
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n\n(form fields)\n" + strings.Join(lines, "\n")
}
