package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"

	"go.yaml.in/yaml/v3"
)

// Documents returns each non-empty document of a YAML file as JSON. Scalars,
// repeated keys and merge keys mean what they mean to Helm in a values file.
// Errors start with name and the line.
func Documents(name string, data []byte) ([]json.RawMessage, error) {
	located, err := Locate(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var docs []json.RawMessage
	for _, doc := range located {
		docs = append(docs, doc.JSON)
	}
	return docs, nil
}

// Locate is Documents for a caller that reports lines itself. An error that has one is a *LineError.
func Locate(data []byte) ([]Document, error) {
	text, err := Normalized(data)
	if err != nil {
		return nil, err
	}

	roots, err := parse(bytes.NewReader(text))
	if err != nil {
		return nil, errorAt(faultyLine(text), cause(err))
	}
	var docs []Document
	c := newConverter(len(text))
	for _, root := range roots {
		value, err := c.value(root)
		if err != nil {
			return nil, err
		}
		if value == nil {
			continue
		}
		doc, err := json.Marshal(value)
		if err != nil {
			return nil, errorAt(root.Line, cause(err))
		}
		docs = append(docs, Document{JSON: doc, root: root})
	}
	return docs, nil
}

// Objects is Locate for a file of Kubernetes objects, where a repeated key at the top is a mistake.
func Objects(data []byte) ([]Document, error) {
	docs, err := Locate(data)
	for _, doc := range docs {
		if err := doc.checkJoined(); err != nil {
			return nil, err
		}
	}
	return docs, err
}

// parse returns the top node of each document, with aliases unexpanded.
func parse(in io.Reader) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(in)
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Content...)
	}
}

// faultyLine returns the first line after which text fails to parse the way
// the whole of it does. The parser's own line is often that of the enclosing
// block, one too low, or absent.
func faultyLine(text []byte) int {
	failure := func(end int) string {
		// The parser words a failure differently if its block starts on the first line.
		_, err := parse(io.MultiReader(bytes.NewReader([]byte("\n")), bytes.NewReader(text[:end])))
		return fmt.Sprint(err)
	}
	var ends []int
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	whole := failure(len(text))
	return 1 + sort.Search(len(ends)-1, func(i int) bool { return failure(ends[i]) == whole })
}

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// cause returns the library's message without its own idea of the line.
func cause(err error) string {
	return libraryPrefix.ReplaceAllString(err.Error(), "")
}

func errorAt(line int, problem string) error {
	return &LineError{Line: line, Problem: problem}
}
