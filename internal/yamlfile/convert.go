package yamlfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Aliases may grow a file to baseBudget plus budgetPerByte times its size,
// where a node counts as nodeCost plus its text. Text has to count: a few
// thousand aliases of one long string are a bomb too.
const (
	baseBudget    = 4 << 20
	budgetPerByte = 16
	nodeCost      = 8
)

// Helm reads YAML 1.1, which has these booleans beside true and false.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

var decimalInteger = regexp.MustCompile(`^[-+]?[1-9]\d*$`)

// converter turns YAML nodes into the values that encoding/json writes.
type converter struct {
	budget int
	// expanding holds the anchors whose aliases are being followed.
	expanding map[*yaml.Node]bool
	// aliasLine is where the latest outermost alias stands.
	aliasLine int
}

func newConverter(size int) *converter {
	return &converter{budget: baseBudget + budgetPerByte*size, expanding: map[*yaml.Node]bool{}}
}

func (c *converter) value(n *yaml.Node) (any, error) {
	if c.budget -= nodeCost + len(n.Value); c.budget < 0 {
		return nil, errorAt(c.aliasLine, "aliases expand to too much data")
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.alias(n)
	case yaml.MappingNode:
		return c.mapping(n)
	case yaml.SequenceNode:
		return c.sequence(n)
	default:
		return scalar(n)
	}
}

func (c *converter) alias(n *yaml.Node) (any, error) {
	if c.expanding[n.Alias] {
		return nil, errorAt(n.Line, fmt.Sprintf("anchor %q contains itself", n.Value))
	}
	if len(c.expanding) == 0 {
		c.aliasLine = n.Line
	}
	c.expanding[n.Alias] = true
	defer delete(c.expanding, n.Alias)
	return c.value(n.Alias)
}

func (c *converter) sequence(n *yaml.Node) ([]any, error) {
	list := make([]any, len(n.Content))
	for i, item := range n.Content {
		var err error
		if list[i], err = c.value(item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// mapping lets the last writer of a key win, even a merge key, as Helm does.
func (c *converter) mapping(n *yaml.Node) (map[string]any, error) {
	out := make(map[string]any, len(n.Content)/2)
	for i := 0; i+1 < len(n.Content); i += 2 {
		keyNode := n.Content[i]
		value, err := c.value(n.Content[i+1])
		if err != nil {
			return nil, err
		}
		if keyNode.Tag == "!!merge" {
			if !merge(out, value) {
				return nil, errorAt(keyNode.Line, "the merge key << needs a map or a list of maps")
			}
			continue
		}
		key, err := c.key(keyNode)
		if err != nil {
			return nil, err
		}
		out[key] = value
	}
	return out, nil
}

func (c *converter) key(n *yaml.Node) (string, error) {
	key, err := c.value(n)
	if err != nil {
		return "", err
	}
	switch key := key.(type) {
	case nil:
		return "", errorAt(n.Line, "a key cannot be null: put it in quotes")
	case map[string]any, []any:
		return "", errorAt(n.Line, "a key cannot be a map or a list: put text such as {{ x }} in quotes")
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), nil
	default:
		return fmt.Sprint(key), nil
	}
}

// merge copies a map, or a list of maps of which the first wins, into out.
func merge(out map[string]any, value any) bool {
	sources, ok := value.([]any)
	if !ok {
		sources = []any{value}
	}
	for i := len(sources) - 1; i >= 0; i-- {
		source, ok := sources[i].(map[string]any)
		if !ok {
			return false
		}
		maps.Copy(out, source)
	}
	return true
}

func scalar(n *yaml.Node) (any, error) {
	plain := n.Style == 0
	if b, ok := oldBooleans[n.Value]; ok && (plain || n.Tag == "!!bool") {
		return b, nil
	}
	if n.Tag == "!!str" || n.Tag == "!!timestamp" {
		return n.Value, nil
	}
	if plain && decimalInteger.MatchString(n.Value) {
		return json.Number(strings.TrimPrefix(n.Value, "+")), nil
	}
	var value any
	if err := n.Decode(&value); err != nil {
		// The library's message would quote the value, which may be a secret.
		return nil, errorAt(n.Line, "the value is not a valid "+n.Tag)
	}
	if f, ok := value.(float64); ok && (math.IsInf(f, 0) || math.IsNaN(f)) {
		return nil, errorAt(n.Line, n.Value+" is not a number that JSON can hold: put it in quotes")
	}
	return value, nil
}
