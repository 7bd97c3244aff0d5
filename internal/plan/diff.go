package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"
)

const (
	contextLines = 3
	// maxComparedLines bounds the time of a comparison, which can be quadratic.
	maxComparedLines = 5000
)

// diffOf compares two trees as YAML. A hunk is headed by the keys that lead to it:
// line numbers would keep equal changes apart. It is empty if nothing differs.
func diffOf(before, after any) string {
	a, b := linesOf(before), linesOf(after)
	if slices.Equal(a, b) {
		return ""
	}
	var text strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			text.WriteString(sign + line + "\n")
		}
	}
	for _, hunk := range difflib.NewMatcherWithJunk(a, b, len(a)+len(b) > maxComparedLines, nil).GetGroupedOpCodes(contextLines) {
		if len(a) > 0 && len(b) > 0 {
			text.WriteString(strings.TrimSpace("@@ "+parentsOf(a, hunk[0].I1)) + "\n")
		}
		for _, edit := range hunk {
			if edit.Tag == 'e' {
				write(" ", a[edit.I1:edit.I2])
				continue
			}
			write("-", a[edit.I1:edit.I2])
			write("+", b[edit.J1:edit.J2])
		}
	}
	return text.String()
}

func linesOf(tree any) []string {
	if tree == nil {
		return nil
	}
	data, err := yaml.Marshal(tree)
	if err != nil {
		return []string{fmt.Sprintf("# not printable as YAML: %v", err)}
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// parentsOf returns the keys above a line, such as spec.template.
func parentsOf(lines []string, index int) string {
	depthOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	var keys []string
	depth := depthOf(lines[index])
	for _, line := range slices.Backward(lines[:index]) {
		if key, _, isKey := strings.Cut(strings.TrimLeft(line, " -"), ":"); isKey && depthOf(line) < depth {
			keys, depth = append(keys, key), depthOf(line)
		}
	}
	slices.Reverse(keys)
	return strings.Join(keys, ".")
}
