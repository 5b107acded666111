// Package terminal prints for people. Much of what callwatch shows was written by an attacker, so all of it passes
// through Safe.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"golang.org/x/term"

	"callwatch/internal/legible"
	"callwatch/schemas"
)

// Safe returns text as one line in which control and invisible characters are spelled out.
func Safe(text string) string { return legible.Line(text) }

// Width returns the number of columns of a terminal, or 0 if out is not one.
func Width(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

// Style colours text, or leaves it plain.
type Style struct{ colour bool }

// StyleFor colours output to a terminal, unless NO_COLOR is set.
func StyleFor(out io.Writer) Style {
	return Style{colour: Width(out) > 0 && os.Getenv("NO_COLOR") == ""}
}

// Bold makes text stand out.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Dim makes text recede.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Severity gives text the colour of a severity.
func (s Style) Severity(severity schemas.Severity, text string) string {
	return s.paint([...]string{"2", "34", "33", "1;31", "1;35"}[severity], text)
}

func (s Style) paint(code, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Table prints aligned columns under a header. It makes every cell safe.
func Table(out io.Writer, header []string, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.ToUpper(strings.Join(header, "\t")))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Safe(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// Wrap breaks text into lines of about width characters, and indents all but the first.
func Wrap(text string, width int, indent string) string {
	var wrapped strings.Builder
	column := 0
	for _, word := range strings.Fields(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case column > 0 && column+1+length > width:
			wrapped.WriteString("\n" + indent)
			column = 0
		case column > 0:
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += length
	}
	return wrapped.String()
}
