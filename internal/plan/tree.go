package plan

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// path names a leaf. List entries go by name if they have one, so that a path means the same in a manifest and in the live object.
type path string

const separator = "\x00"

func pathOf(steps ...string) path { return path(separator + strings.Join(steps, separator)) }

func (p path) child(step string) path { return p + path(separator+step) }

// within reports whether p is the other path, or below it.
func (p path) within(other path) bool {
	return p == other || strings.HasPrefix(string(p), string(other)+separator)
}

// rewrite copies a tree with each leaf replaced, or dropped along with the containers that this empties.
func rewrite(at path, node any, leaf func(path, any) (any, bool)) (any, bool) {
	switch typed := node.(type) {
	case map[string]any:
		if len(typed) == 0 {
			break
		}
		copied := make(map[string]any, len(typed))
		for key, value := range typed {
			if value, keep := rewrite(at.child(key), value, leaf); keep {
				copied[key] = value
			}
		}
		return copied, len(copied) > 0
	case []any:
		if len(typed) == 0 {
			break
		}
		copied := make([]any, 0, len(typed))
		taken := map[string]bool{}
		for i, entry := range typed {
			step := "#" + strconv.Itoa(i)
			fields, _ := entry.(map[string]any)
			if name, named := fields["name"].(string); named && !taken[name] {
				step, taken[name] = "="+name, true
			}
			if entry, keep := rewrite(at.child(step), entry, leaf); keep {
				copied = append(copied, entry)
			}
		}
		return copied, len(copied) > 0
	}
	return leaf(at, node)
}

// leavesOf is empty for nil.
func leavesOf(object *unstructured.Unstructured) map[path]any {
	leaves := map[path]any{}
	if object != nil {
		eachLeaf(object.Object, func(at path, value any) { leaves[at] = value })
	}
	return leaves
}

func eachLeaf(tree any, visit func(path, any)) {
	rewrite("", tree, func(at path, value any) (any, bool) {
		visit(at, value)
		return nil, false
	})
}
