// Package cell keeps what goes into a CSV file text, in a spreadsheet and in a terminal.
package cell

import (
	"strings"
	"unicode"

	"callwatch/internal/legible"
)

const (
	signs = "=+-@＝＋－＠"
	// A spreadsheet may be set to end cells at these, and then pays no heed to the quotes around ours.
	separators = ";\t\r\n"
)

// Safe spells out control and invisible characters, and puts an apostrophe before anything that a spreadsheet
// would compute.
func Safe(text string) string { return defuse(legible.Text(text)) }

func defuse(text string) string {
	var safe strings.Builder
	copied := 0
	for start := 0; start < len(text); {
		end := len(text)
		if i := strings.IndexAny(text[start:], separators); i >= 0 {
			end = start + i
		}
		if computes(text[start:end]) {
			safe.WriteString(text[copied:start] + "'")
			copied = start
		}
		start = end + 1
	}
	if safe.Len() == 0 {
		return text
	}
	return safe.String() + text[copied:]
}

func computes(text string) bool {
	for _, r := range text {
		if r != '"' && !unicode.IsSpace(r) {
			return strings.ContainsRune(signs, r)
		}
	}
	return false
}
