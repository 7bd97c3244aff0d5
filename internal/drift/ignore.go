package drift

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// pattern is a parsed JSON pointer, in which * stands for any key or index. An empty one covers the object.
type pattern []string

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

func patternsFor(rules []install.IgnoreRule, kind, name string) []pattern {
	var patterns []pattern
	for _, rule := range rules {
		if rule.Kind != "" && rule.Kind != kind || rule.Name != "" && rule.Name != name {
			continue
		}
		if len(rule.Paths) == 0 {
			patterns = append(patterns, pattern{})
		}
		for _, path := range rule.Paths {
			segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
			for i := range segments {
				segments[i] = pointerUnescaper.Replace(segments[i])
			}
			patterns = append(patterns, segments)
		}
	}
	return patterns
}

// IgnoresObject reports whether the rules exempt a whole object, and so also its deletion.
func IgnoresObject(rules []install.IgnoreRule, kind, name string) bool {
	return slices.ContainsFunc(patternsFor(rules, kind, name), func(p pattern) bool { return len(p) == 0 })
}

// agrees reports whether the pattern and a path match as far as the shorter goes.
func (p pattern) agrees(path []string) bool {
	for i := range min(len(p), len(path)) {
		if p[i] != "*" && p[i] != path[i] {
			return false
		}
	}
	return true
}

func (c *comparison) ignores(at place) bool {
	return slices.ContainsFunc(c.ignored, func(p pattern) bool { return len(p) <= len(at.path) && p.agrees(at.path) })
}

// ignoredBelow returns the patterns that lead on from a place, relative to it.
func (c *comparison) ignoredBelow(at place) []pattern {
	var below []pattern
	for _, p := range c.ignored {
		if len(p) > len(at.path) && p.agrees(at.path) {
			below = append(below, p[len(at.path):])
		}
	}
	return below
}

// graft copies what a pattern names from live into desired. Inside an atomic value nothing can be left out.
// What live lacks was removed, except in an upgrade, where it may be new.
func (p pattern) graft(desired, live any, upgrade bool) any {
	if len(p) == 0 {
		return runtime.DeepCopyJSONValue(live)
	}
	switch wanted := desired.(type) {
	case map[string]any:
		found, _ := live.(map[string]any)
		for key, value := range found {
			if p.agrees([]string{key}) && (len(p) == 1 || wanted[key] != nil) {
				wanted[key] = p[1:].graft(wanted[key], value, upgrade)
			}
		}
		if len(p) == 1 && !upgrade {
			maps.DeleteFunc(wanted, func(key string, _ any) bool { return p.agrees([]string{key}) && found[key] == nil })
		}
	case []any:
		found, _ := live.([]any)
		if len(p) == 1 && p[0] == "*" {
			return runtime.DeepCopyJSONValue(found)
		}
		for i := range min(len(wanted), len(found)) {
			if p.agrees([]string{strconv.Itoa(i)}) {
				wanted[i] = p[1:].graft(wanted[i], found[i], upgrade)
			}
		}
	}
	return desired
}
