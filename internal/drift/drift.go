// Package drift compares an object of a release with the live one, and plans the apply that
// restores it without fighting autoscalers or injectors.
//
// It reads managedFields: whoever changes a field takes it from the hub. So a field that the
// hub still owns is in order, however the server has defaulted or normalised it, and
// no request is needed to find out.
package drift

import (
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Options adjust a comparison.
type Options struct {
	Ignore []install.IgnoreRule
	// Upgrade means that the desired object is new, so an ignored field is set unless somebody has changed it.
	Upgrade bool
	// Previous is the object as the running release has it, if an upgrade starts from one.
	Previous *unstructured.Unstructured
	// RemoveAllAdditions is for a second try, when what a program added makes the apply invalid.
	RemoveAllAdditions bool
	// Inherit takes the object from whoever has delivered it before, with Previous as what they asked for.
	Inherit bool
}

// Plan is how to bring a live object into line.
type Plan struct {
	// Changed has a JSON pointer for each place that differs. It is empty if nothing has drifted.
	Changed []string
	// Managers have made those changes, as far as that is known.
	Managers []string
	// ManagedFields, if not nil, must be stored first, so that the apply removes what others added.
	ManagedFields []metav1.ManagedFieldsEntry
	// Apply is the object to apply with force. It lacks what belongs to others.
	Apply *unstructured.Unstructured
	// RemovesAdditions means that the object loses what others have added.
	RemovesAdditions bool

	owners   []*owner
	previous map[string]any
}

type comparison struct {
	Options
	ignored              []pattern
	isSecret, isWorkload bool

	changed   []place
	additions []place
}

// Compare plans the apply of desired over live. It changes neither.
func Compare(desired, live *unstructured.Unstructured, options Options) (Plan, error) {
	owners, err := readOwners(live.GetManagedFields())
	if err != nil {
		return Plan{}, err
	}
	inherited := false
	if options.Inherit {
		owners, inherited = inherit(owners, options.Previous, desired.GetAPIVersion())
	}
	root := rootOf(owners)
	kind := desired.GroupVersionKind()
	c := &comparison{
		Options:    options,
		ignored:    patternsFor(options.Ignore, kind.Kind, desired.GetName()),
		isSecret:   kind.Group == "" && kind.Kind == "Secret",
		isWorkload: slices.Contains([]string{"", "apps", "batch"}, kind.Group),
	}

	plan := Plan{Apply: &unstructured.Unstructured{Object: c.fields(root, runtime.DeepCopyJSON(desired.Object), live.Object)}}
	if options.Previous != nil {
		plan.previous = options.Previous.Object
	}
	for _, at := range slices.Concat(c.changed, c.additions) {
		plan.Changed = append(plan.Changed, at.pointer())
		for _, claim := range at.claims {
			if !claim.isOurs() && !slices.Contains(plan.Managers, claim.entry.Manager) {
				plan.Managers = append(plan.Managers, claim.entry.Manager)
			}
		}
	}
	if plan.RemovesAdditions = len(c.additions) > 0; plan.RemovesAdditions {
		owners = handOver(owners, c.additions, desired.GetAPIVersion())
	}
	if plan.owners = owners; plan.RemovesAdditions || inherited {
		plan.ManagedFields, err = entriesOf(owners)
	}
	return plan, err
}

// value returns what to apply at a place, and false if it is to be left out. A missing live value is nil.
func (c *comparison) value(at place, desired, live any) (any, bool) {
	if isServers(at) {
		return desired, true
	}
	if c.yields(at, desired) {
		// The chart has let go of it, so the rules for additions hold from here on.
		c.addition(at, live)
		return nil, false
	}
	switch wanted := desired.(type) {
	case nil:
		c.addition(at, live)
		return nil, !at.foreign()
	case map[string]any:
		// An empty object can mean something just by being there.
		if wasEmpty := len(wanted) == 0; !at.atomic() && (!wasEmpty || live != nil) {
			found, _ := live.(map[string]any)
			wanted = c.fields(at, wanted, found)
			return wanted, wasEmpty || len(wanted) > 0
		}
	case []any:
		if list, keyed := at.keyedList(); keyed {
			found, _ := live.([]any)
			return c.entries(list, wanted, found), true
		}
	}
	return c.whole(at, desired, live)
}

func (c *comparison) fields(at place, desired, live map[string]any) map[string]any {
	for _, name := range slices.Sorted(maps.Keys(live)) {
		if _, wanted := desired[name]; !wanted {
			c.addition(at.field(name), live[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(desired)) {
		if value, keep := c.value(at.field(name), desired[name], live[name]); keep {
			desired[name] = value
		} else {
			delete(desired, name)
		}
	}
	return desired
}

func (c *comparison) entries(list keyedList, desired, live []any) []any {
	kept := make([]any, 0, len(desired))
	matched := make([]bool, len(live))
	latest, reordered := -1, false
	for i, entry := range desired {
		at := list.entry(i, entry)
		var keep bool
		if found := slices.IndexFunc(live, func(candidate any) bool { return list.same(entry, candidate) }); found >= 0 {
			matched[found] = true
			if c.keepsOrder(at) {
				latest, reordered = found, reordered || found < latest
			}
			entry, keep = c.value(at, entry, live[found])
		} else {
			entry, keep = c.whole(at, entry, nil)
		}
		if keep {
			kept = append(kept, entry)
		}
	}
	if reordered {
		// A move changes no ownership, so nobody can be named for it.
		c.changed = append(c.changed, place{path: list.path, trail: list.trail})
	}
	for i, entry := range live {
		if !matched[i] {
			c.addition(list.entry(i, entry), entry)
		}
	}
	return kept
}

// whole compares a value that is not owned part by part.
func (c *comparison) whole(at place, desired, live any) (any, bool) {
	if live != nil {
		for _, below := range c.ignoredBelow(at) {
			desired = below.graft(desired, live, c.Upgrade)
		}
	}
	switch {
	case at.ours(), reflect.DeepEqual(desired, live), live == nil && isEmptyList(desired):
	case c.ignores(at):
		return desired, c.Upgrade && !at.foreign()
	default:
		c.changed = append(c.changed, at)
	}
	return desired, true
}

// addition looks at what the live object has and the desired one lacks. What nobody owns is a default.
func (c *comparison) addition(at place, live any) {
	if !at.foreign() || c.tolerates(at) {
		return
	}
	if c.removes(at) {
		c.additions = append(c.additions, at)
		return
	}
	switch found := live.(type) {
	case map[string]any:
		c.fields(at, nil, found)
	case []any:
		if list, keyed := at.keyedList(); keyed {
			c.entries(list, nil, found)
		}
	}
}
