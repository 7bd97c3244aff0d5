package drift

import (
	"slices"
	"strings"
)

// placeholderCA is a base64 newline, which scaffolding tools ship as a caBundle.
const placeholderCA = "Cg=="

// yields reports whether a field of the chart now rightly belongs to somebody else.
func (c *comparison) yields(at place, desired any) bool {
	switch {
	case !at.foreign():
		return false
	case at.is("spec", "replicas"):
		// `kubectl scale` differs from an autoscaler only in the manager's name.
		return at.ownedBy(func(o *owner) bool { return o.entry.Subresource == "scale" && !o.isPerson() })
	case at.name() == "caBundle":
		return isEmpty(desired) || desired == placeholderCA || at.setByProgram()
	case c.isSecretData(at):
		return isEmpty(desired)
	}
	return isEmpty(desired) && at.setByProgram()
}

// tolerates reports whether an addition stays, whoever made it.
func (c *comparison) tolerates(at place) bool {
	return c.ignores(at) ||
		// Removing these would scale to one, or destroy something that cannot be made again.
		at.is("spec", "replicas") || at.name() == "caBundle" || c.isSecretData(at) ||
		// Many tools keep state in labels and annotations, `kubectl rollout restart` among them.
		at.name() == "metadata" || slices.Contains(at.path[:len(at.path)-1], "metadata") ||
		at.is("status")
}

// removes reports whether an addition goes as a whole.
func (c *comparison) removes(at place) bool {
	if at.ours() || len(c.ignoredBelow(at)) > 0 {
		return false
	}
	// Programs fill in single fields all the time, but a further port, variable or container changes what runs.
	changesWorkload := c.isWorkload && at.path[0] == "spec" && strings.HasPrefix(at.trail[len(at.trail)-1], "k:")
	return c.RemoveAllAdditions || changesWorkload || !at.setByProgram()
}

func (c *comparison) isSecretData(at place) bool { return c.isSecret && at.path[0] == "data" }

func isEmpty(value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		return len(typed) == 0
	case []any:
		return len(typed) == 0
	}
	return value == nil || value == ""
}

// isZero reports whether the API server may store a value as nothing at all.
func isZero(value any) bool { return isEmpty(value) || value == false || value == int64(0) }
