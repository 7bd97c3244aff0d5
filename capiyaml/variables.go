package capiyaml

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drone/envsubst/v2"
	"github.com/drone/envsubst/v2/parse"
)

const (
	// maxExpressionLines is how far a ${ may be from its }.
	maxExpressionLines = 32
	maxExpressions     = 1000
)

// spacedVariable is a form that clusterctl accepts, and its library does not.
var spacedVariable = regexp.MustCompile(`\$\{\s*([\w$]+)\s*\}`)

// expansion is a source with its variables replaced.
type expansion struct {
	text strings.Builder
	// origins has the source's line for each line of text.
	origins  []int
	problems Problems
}

// expand works line by line, so that a problem's line stays right after a value of several lines.
// Missing holds the variables that earlier sources have reported.
func expand(file, text string, variables map[string]string, missing map[string]bool) *expansion {
	e, seen, lines := &expansion{}, map[string]bool{}, slices.Collect(strings.Lines(text))
	for i := 0; i < len(lines); {
		at := Position{File: file, Line: i + 1}
		chunk, used, err := parseChunk(lines[i:])
		for _, use := range chunk.uses {
			// As in clusterctl, the first use decides whether a variable has a default.
			if _, set := variables[use.Param]; !set && !seen[use.Param] && !missing[use.Param] && !hasDefault(use) {
				missing[use.Param] = true
				e.problems = append(e.problems, Problem{Position: at, Reason: ReasonMissingVariable, Message: fmt.Sprintf("the variable %s has no value", use.Param)})
			}
			seen[use.Param] = true
		}
		if err == nil {
			err = e.add(chunk.text, variables, at.Line, used)
		}
		if err != nil {
			e.problems = append(e.problems, Problem{Position: at, Reason: ReasonUnreadable, Message: err.Error()})
			break
		}
		i += used
	}
	return e
}

// chunk is the fewest whole lines that hold whole expressions.
type chunk struct {
	text string
	uses []*parse.FuncNode
}

var errExpression = errors.New("a ${...} is not well formed; write $${ for a ${ that is not a variable")

func parseChunk(lines []string) (c chunk, used int, err error) {
	if !strings.Contains(lines[0], "$") {
		return chunk{text: lines[0]}, 1, nil
	}
	for used = 1; used <= min(len(lines), maxExpressionLines); used++ {
		c.text = spacedVariable.ReplaceAllString(strings.Join(lines[:used], ""), "$${$1}")
		if strings.Count(c.text, "$") > maxExpressions {
			return chunk{}, 0, fmt.Errorf("a line has over %d dollar signs", maxExpressions)
		}
		if tree, err := parse.Parse(c.text); err == nil {
			c.uses = usesIn(tree.Root)
			return c, used, checkNesting(c.uses, false)
		}
	}
	return chunk{}, 0, errExpression
}

func usesIn(nodes ...parse.Node) (uses []*parse.FuncNode) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *parse.ListNode:
			uses = append(uses, usesIn(node.Nodes...)...)
		case *parse.FuncNode:
			uses = append(uses, node)
		}
	}
	return uses
}

// checkNesting refuses a replacement inside another, which could grow a value exponentially.
func checkNesting(uses []*parse.FuncNode, inReplacement bool) error {
	for _, use := range uses {
		replaces := strings.HasPrefix(use.Name, "/")
		if replaces && inReplacement {
			return errors.New("a ${NAME/old/new} cannot stand inside another")
		}
		if err := checkNesting(usesIn(use.Args...), replaces || inReplacement); err != nil {
			return err
		}
	}
	return nil
}

func hasDefault(use *parse.FuncNode) bool {
	return slices.ContainsFunc(use.Args, func(arg parse.Node) bool {
		text, isText := arg.(*parse.TextNode)
		return !isText || text.Value != ""
	})
}

func (e *expansion) add(text string, variables map[string]string, line, lines int) (err error) {
	if strings.Contains(text, "$") {
		if text, err = evaluate(text, variables); err != nil {
			return err
		}
	}
	if e.text.Len()+len(text) > MaxSourceBytes {
		return fmt.Errorf("with its variables, the source is over %d MiB", MaxSourceBytes>>20)
	}
	e.text.WriteString(text)
	for i := range max(strings.Count(text, "\n"), 1) {
		e.origins = append(e.origins, line+min(i, lines-1))
	}
	return nil
}

func evaluate(text string, variables map[string]string) (result string, err error) {
	// The library slices without checking, as for ${V:1:-5}.
	defer func() {
		if recover() != nil || err != nil {
			err = errExpression
		}
	}()
	return envsubst.Eval(text, func(name string) string { return variables[name] })
}

// origin returns the source's line for one of the expanded text.
func (e *expansion) origin(line int) int {
	if line < 1 || len(e.origins) == 0 {
		return line
	}
	return e.origins[min(line, len(e.origins))-1]
}
