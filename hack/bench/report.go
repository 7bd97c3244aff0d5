package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"
)

// report gathers the figures, and the targets that they miss.
type report struct {
	lines  []string
	missed int
}

func (r *report) heading(format string, args ...any) {
	r.lines = append(r.lines, "", fmt.Sprintf(format, args...), "")
}

func (r *report) figure(name, format string, args ...any) {
	r.lines = append(r.lines, "  "+name+"\t"+fmt.Sprintf(format, args...)+"\t")
	progress("  %s: %s", name, fmt.Sprintf(format, args...))
}

func (r *report) target(name string, met bool, target, format string, args ...any) {
	r.figure(name, format, args...)
	if r.lines[len(r.lines)-1] += "target " + target; !met {
		r.lines[len(r.lines)-1] += ": MISSED"
		r.missed++
	}
}

func (r *report) print(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\nOn %d cores:\n%s\n", runtime.NumCPU(), strings.Join(r.lines, "\n"))
	if err := table.Flush(); err != nil || r.missed == 0 {
		return err
	}
	return fmt.Errorf("targets missed: %d", r.missed)
}
