package drift

import (
	"reflect"
	"slices"
	"strings"
)

// placeholderCA is a base64 newline, which scaffolding tools ship as a caBundle.
const placeholderCA = "Cg=="

// serverMetadata can be in a chart that was made from exported objects.
var serverMetadata = []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"}

// isServers reports whether no apply can set a place, so that it cannot drift.
func isServers(at place) bool {
	return at.is("status") || len(at.path) == 2 && at.path[0] == "metadata" && slices.Contains(serverMetadata, at.name())
}

// yields reports whether a field of the chart now rightly belongs to somebody else.
func (c *comparison) yields(at place, desired any) bool {
	switch {
	case !at.foreign(), c.setsAnew(at, desired):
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

// setsAnew reports whether an upgrade asks for another value than the running release did.
func (c *comparison) setsAnew(at place, desired any) bool {
	return c.Previous != nil && !isEmpty(desired) && desired != placeholderCA && !reflect.DeepEqual(desired, at.in(c.Previous.Object))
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

// keepsOrder reports whether an entry's position counts, as it does for init containers and variables. In a set it does not.
func (c *comparison) keepsOrder(entry place) bool {
	return strings.HasPrefix(entry.trail[len(entry.trail)-1], "k:") && entry.path[0] != "metadata" && !c.ignores(entry)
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

// isEmptyList picks the one value that can be applied without being owned or stored.
// A false or zero that the server drops is still owned, so one that is not has been removed.
func isEmptyList(value any) bool {
	list, isList := value.([]any)
	return isList && len(list) == 0
}
