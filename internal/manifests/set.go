// Package manifests wraps plain Kubernetes objects into a chart, so that they
// are rolled out, planned and repaired as any other release is.
package manifests

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const (
	// maxBytes is the largest size of all the YAML in a set.
	maxBytes = 16 << 20
	// maxObjects is the largest number of objects in a set.
	maxObjects = 2000
)

// errTooLarge means that there is more YAML than maxBytes.
var errTooLarge = fmt.Errorf("the manifests are larger than the limit of %d MiB: split them into several installs", maxBytes>>20)

// set gathers objects from files. Its zero value is ready for use.
type set struct {
	objects map[identity]*object
	size    int
}

// add reads a file of objects. Errors start with its name and the line.
func (s *set) add(name string, data []byte) error {
	return s.addAt(name, data, func(line int) string { return fmt.Sprintf("%s: line %d", name, line) })
}

// addGenerated is add for text that the user has not seen, whose lines would say nothing.
func (s *set) addGenerated(name string, data []byte) error {
	return s.addAt(name, data, func(int) string { return name })
}

func (s *set) addAt(name string, data []byte, at func(line int) string) error {
	if s.size += len(data); s.size > maxBytes {
		return fmt.Errorf("%s: %w", name, errTooLarge)
	}
	documents, err := yamlfile.Objects(data)
	if located, ok := errors.AsType[*yamlfile.LineError](err); ok {
		return fmt.Errorf("%s: %s", at(located.Line), located.Problem)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, document := range documents {
		decoder := json.NewDecoder(bytes.NewReader(document.JSON))
		decoder.UseNumber()
		var content any
		if err := decoder.Decode(&content); err != nil {
			return fmt.Errorf("%s: %w", at(document.Line()), err)
		}
		if err := s.addContent(content, func(path ...string) string { return at(document.Line(path...)) }); err != nil {
			return err
		}
	}
	return nil
}

// addContent adds an object, or the items of a list.
func (s *set) addContent(content any, where locator) error {
	fields, isMap := content.(map[string]any)
	if !isMap {
		return fmt.Errorf("%s: not a Kubernetes object: want a map with apiVersion, kind and metadata", where())
	}
	kind, _ := fields["kind"].(string)
	if items, hasItems := fields["items"]; kind == "List" || hasItems && strings.HasSuffix(kind, "List") {
		list, isList := items.([]any)
		if !isList && items != nil {
			return fmt.Errorf("%s: items must be a list", where("items"))
		}
		for i, item := range list {
			if err := s.addContent(item, where.below("items", index(i))); err != nil {
				return err
			}
		}
		return nil
	}

	added, err := newObject(fields, where)
	switch {
	case err != nil:
		return err
	case s.objects[added.identity] != nil:
		return fmt.Errorf("%s: %s is already at %s", where(), added.identity, s.objects[added.identity].where())
	case len(s.objects) == maxObjects:
		return fmt.Errorf("%s: more objects than the limit of %d: split them into several installs", where(), maxObjects)
	case s.objects == nil:
		s.objects = map[identity]*object{}
	}
	s.objects[added.identity] = added
	return nil
}

// sorted leaves no trace of the order and the files that the objects came in.
func (s *set) sorted() []*object {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.group, b.group), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
}
