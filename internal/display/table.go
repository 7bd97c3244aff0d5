package display

import (
	"cmp"
	"io"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"
)

// Table prints rows in columns, as kubectl does. An empty cell shows as a dash,
// except at the end of a row.
func Table(out io.Writer, rows [][]string) {
	columns := printers.GetNewTabWriter(out)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = Line(cell); i < len(row)-1 {
				cells[i] = cmp.Or(cells[i], "-")
			}
		}
		_, _ = io.WriteString(columns, strings.Join(cells, "\t")+"\n")
	}
	_ = columns.Flush()
}
