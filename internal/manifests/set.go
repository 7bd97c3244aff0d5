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
	// MaxBytes is the largest size of all the YAML in a set.
	MaxBytes = 16 << 20
	// MaxObjects is the largest number of objects in a set.
	MaxObjects = 2000
)

// ErrTooLarge means that there is more YAML than MaxBytes.
var ErrTooLarge = fmt.Errorf("the manifests are larger than the limit of %d MiB: split them into several installs", MaxBytes>>20)

// Set gathers objects from files. Its zero value is ready for use.
type Set struct {
	objects map[identity]*object
	size    int
}

// Add reads a file of objects. Errors start with its name and the line.
func (s *Set) Add(name string, data []byte) error {
	return s.add(name, data, func(line int) string { return fmt.Sprintf("%s: line %d", name, line) })
}

// AddGenerated is Add for text that the user has not seen, whose lines would say nothing.
func (s *Set) AddGenerated(name string, data []byte) error {
	return s.add(name, data, func(int) string { return name })
}

func (s *Set) add(name string, data []byte, at func(line int) string) error {
	if s.size += len(data); s.size > MaxBytes {
		return fmt.Errorf("%s: %w", name, ErrTooLarge)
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
func (s *Set) addContent(content any, where locator) error {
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
	case len(s.objects) == MaxObjects:
		return fmt.Errorf("%s: more objects than the limit of %d: split them into several installs", where(), MaxObjects)
	case s.objects == nil:
		s.objects = map[identity]*object{}
	}
	s.objects[added.identity] = added
	return nil
}

// Len returns the number of objects.
func (s *Set) Len() int { return len(s.objects) }

// sorted leaves no trace of the order and the files that the objects came in.
func (s *Set) sorted() []*object {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.group, b.group), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
}
