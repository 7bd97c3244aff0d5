// Package display prints for people and for programs. Clusters choose much of
// what it prints, so no text passes with its control characters.
package display

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Line returns text as one line that cannot steer a terminal.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Lines is Line for text that keeps its line breaks.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Say prints one line. A failure to print must not stop a command half way, so it reports none.
func Say(out io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(out, Line(fmt.Sprintf(format, args...)))
}

// Count returns "1 shoot" or "2 shoots".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxListed bounds a list in a message, however large the fleet.
const maxListed = 10

// Some returns the first few items, separated by commas.
func Some(items []string) string {
	if len(items) <= maxListed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
}

// Bullets returns the first few items, each indented on a new line.
func Bullets(items []string) string {
	var text strings.Builder
	for _, item := range items[:min(len(items), maxListed)] {
		text.WriteString("\n  " + Line(item))
	}
	if len(items) > maxListed {
		fmt.Fprintf(&text, "\n  and %d more", len(items)-maxListed)
	}
	return text.String()
}
