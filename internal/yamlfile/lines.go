package yamlfile

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// LineError is a fault at a line of a file.
type LineError struct {
	Line    int
	Problem string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Document is one document of a file, with the lines that its fields stand on.
type Document struct {
	JSON json.RawMessage
	root *yaml.Node
}

// Line returns that of a field, or of the nearest one around it that is written out. An item of a list is named as "[0]".
func (d Document) Line(path ...string) int {
	node, line := d.root, d.root.Line
	for _, step := range path {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		var next *yaml.Node
		for i, child := range node.Content {
			switch {
			case node.Kind == yaml.SequenceNode && step == fmt.Sprintf("[%d]", i):
				next, line = child, child.Line
			case node.Kind == yaml.MappingNode && i%2 == 0 && child.Value == step:
				next, line = node.Content[i+1], child.Line
			}
		}
		if node = next; node == nil {
			break
		}
	}
	return line
}

// checkJoined refuses a key that the top level has twice, as when files were joined without ---. All but the last would be lost.
func (d Document) checkJoined() error {
	seen := map[string]bool{}
	for i := 0; d.root.Kind == yaml.MappingNode && i < len(d.root.Content); i += 2 {
		node := d.root.Content[i]
		if seen[node.Value] && node.Tag != "!!merge" {
			return errorAt(node.Line, node.Value+" is there twice: is a line with --- missing between two objects?")
		}
		seen[node.Value] = true
	}
	return nil
}
