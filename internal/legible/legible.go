// Package legible keeps text that an attacker wrote from hiding anything from its reader.
package legible

import (
	"fmt"
	"strings"
	"unicode"
)

// Text spells out control and invisible characters, and leaves white space as it is.
func Text(text string) string {
	if !strings.ContainsFunc(text, isHidden) {
		return strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	}
	var visible strings.Builder
	for _, r := range text {
		if isHidden(r) {
			fmt.Fprintf(&visible, "<%U>", r)
		} else {
			visible.WriteRune(r)
		}
	}
	return visible.String()
}

// Line is Text with a space in place of each line end and tab.
func Line(text string) string {
	return Text(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text))
}

func isHidden(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }
