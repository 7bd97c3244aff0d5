package planner

import (
	"errors"
	"io"
	"maps"
	"os"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// Format is the value of the flag -o.
type Format struct {
	data     display.Format
	markdown bool
}

func (f *Format) String() string {
	if f.markdown {
		return "markdown"
	}
	return f.data.String()
}

// Type names the flag's value in help.
func (*Format) Type() string { return "json|yaml|markdown" }

// Set parses the flag.
func (f *Format) Set(value string) error {
	if f.markdown = value == "markdown"; !f.markdown && f.data.Set(value) != nil {
		return errors.New("want json, yaml or markdown")
	}
	return nil
}

// document is a result whose lists and maps are never null.
type document struct {
	Summary install.PlanSummary `json:"summary"`
	Groups  []install.PlanGroup `json:"groups"`
	Diffs   map[string]string   `json:"diffs"`
	Cut     []string            `json:"cut"`
}

// Print writes a result.
func (f *Format) Print(out io.Writer, result *install.PlanResult) (err error) {
	switch {
	case f.markdown:
		_, err = io.WriteString(out, markdown(result))
	case f.data == display.Text:
		_, err = io.WriteString(out, text(result, wantsColour(out)))
	default:
		d := document{Summary: result.Summary, Groups: append([]install.PlanGroup{}, result.Groups...), Diffs: map[string]string{}, Cut: append([]string{}, result.Cut...)}
		maps.Copy(d.Diffs, result.Diffs)
		err = f.data.Value(out, d)
	}
	return err
}

func wantsColour(out io.Writer) bool {
	return display.Terminal(out) != nil && os.Getenv("NO_COLOR") == ""
}
