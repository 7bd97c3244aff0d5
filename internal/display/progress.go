package display

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

// Row is the state of one thing that a command waits for.
type Row struct {
	Name, State, Detail string
	// Done rows are the first to go when the terminal is too small.
	Done bool
}

// Progress shows a changing set of rows: as a table that is drawn again on a
// terminal, and as a line for each change elsewhere.
type Progress struct {
	out io.Writer
	// size is nil without a terminal.
	size    func() (width, height int, err error)
	started time.Time

	summary string
	seen    map[string]Row
	// frame is what the terminal shows.
	frame []string
}

// NewProgress returns a Progress that has shown nothing yet.
func NewProgress(out io.Writer) *Progress {
	p := &Progress{out: out, started: time.Now(), seen: map[string]Row{}}
	if file := Terminal(out); file != nil {
		p.size = func() (int, int, error) { return term.GetSize(int(file.Fd())) }
	}
	return p
}

// Terminal returns nil unless out is one that takes escape sequences.
func Terminal(out io.Writer) *os.File {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		return file
	}
	return nil
}

// Elapsed is the time since NewProgress, rounded for people.
func (p *Progress) Elapsed() time.Duration {
	return time.Since(p.started).Round(10 * time.Millisecond)
}

// Show replaces what is shown.
func (p *Progress) Show(summary string, rows []Row) {
	if p.size != nil {
		if width, height, err := p.size(); err == nil && width > 0 && height > 0 {
			p.draw(frame(summary, rows, width, height))
			return
		}
	}
	for _, row := range rows {
		if p.seen[row.Name] != row {
			p.seen[row.Name] = row
			Say(p.out, "%s: %s", row.Name, strings.TrimSuffix(row.State+": "+row.Detail, ": "))
		}
	}
	if summary != p.summary {
		p.summary = summary
		Say(p.out, "%s", summary)
	}
}

func (p *Progress) draw(lines []string) {
	if slices.Equal(lines, p.frame) {
		return
	}
	const cursorUp, eraseLine, eraseBelow = "\x1b[%dA", "\x1b[K", "\x1b[J"
	var text strings.Builder
	if len(p.frame) > 0 {
		fmt.Fprintf(&text, "\r"+cursorUp, len(p.frame))
	}
	for _, line := range lines {
		text.WriteString(line + eraseLine + "\n")
	}
	_, _ = io.WriteString(p.out, text.String()+eraseBelow)
	p.frame = lines
}

// frame fits the screen: the cursor cannot go back over lines that have wrapped or scrolled away.
func frame(summary string, rows []Row, width, height int) []string {
	const otherLines = 3 // The count of hidden rows, the summary and the cursor's.
	hidden := max(0, len(rows)-max(0, height-otherLines))
	if hidden > 0 {
		pending := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Done })
		done := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !r.Done })
		rows = slices.Concat(pending, done)[:len(rows)-hidden]
	}
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, []string{"  " + row.Name, row.State, row.Detail})
	}
	var text strings.Builder
	Table(&text, cells)
	if hidden > 0 {
		Say(&text, "  and %d more", hidden)
	}
	Say(&text, "%s", summary)

	var lines []string
	for line := range strings.Lines(text.String()) {
		runes := []rune(strings.TrimRight(line, " \n"))
		if len(runes) >= width {
			runes = append(runes[:max(0, width-2)], '…')
		}
		lines = append(lines, string(runes))
	}
	return lines
}
