package crossplane

import (
	"cmp"
	"slices"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

// Assign gives an instance, at once, what its tenant has changed. The rest keeps its assignment,
// whatever the catalogue says by now, and so does a component whose new version is refused.
func (c *Catalogue) Assign(instance *services.CrossplaneInstance) {
	spec := &instance.Spec
	var assigned []services.Assignment
	var refusals []services.Refusal
	for _, item := range spec.Order {
		assignment, refusal := c.answer(instance, item)
		if refusal != nil {
			refusals = append(refusals, *refusal)
		}
		if assignment != nil {
			assigned = append(assigned, *assignment)
		}
	}
	// A package keeps its secrets until it has left the shoot.
	for _, leaving := range spec.Assigned {
		gone := instance.Status.ObservedGeneration == instance.Generation && len(instance.Status.Components) > 0 && Find(instance.Status.Components, leaving.Component) == nil
		if Find(spec.Order, leaving.Component) == nil && !gone {
			assigned = append(assigned, leaving)
		}
	}
	spec.Assigned, spec.Refusals = assigned, refusals
	forgetOtherVersions(spec)
}

func (c *Catalogue) answer(instance *services.CrossplaneInstance, item services.Item) (*services.Assignment, *services.Refusal) {
	present := Find(instance.Spec.Assigned, item.Component)
	if present != nil && present.Version == item.Version {
		return present, nil
	}
	assignment, refusal := c.Resolve(item)
	if refusal == nil && item.Kind == services.KindCrossplane {
		refusal = c.checkStep(instance, present, item)
	}
	if refusal != nil {
		return present, refusal
	}
	return &assignment, nil
}

// checkStep also keeps two quick edits from skipping the migration of the version between them.
func (c *Catalogue) checkStep(instance *services.CrossplaneInstance, present *services.Assignment, item services.Item) *services.Refusal {
	if present == nil {
		return c.CheckUpgrade(instance.Status.InstalledVersion, item.Version)
	}
	from := cmp.Or(instance.Status.InstalledVersion, present.Version)
	// An assignment that the shoot has refused will never come up.
	if refusal := c.CheckUpgrade(from, item.Version); refusal != nil || SameMinor(from, item.Version) || !SameMinor(from, present.Version) {
		return refusal
	}
	if core := Find(instance.Status.Components, item.Component); core == nil || !SameMinor(core.RunningVersion, from) {
		return refuse(item, ReasonUpgradeWaiting, "%s follows once %s has come up", item, from)
	}
	return nil
}

// forgetOtherVersions sees to it that a rollback undoes only the catalogue's edit, and never changes a version.
func forgetOtherVersions(spec *services.CrossplaneInstanceSpec) {
	if spec.Move == nil {
		return
	}
	spec.Move.Previous = slices.DeleteFunc(spec.Move.Previous, func(previous services.Assignment) bool {
		present := Find(spec.Assigned, previous.Component)
		return present == nil || present.Version != previous.Version || Find(spec.Order, previous.Component) == nil
	})
	if len(spec.Move.Previous) == 0 {
		spec.Move = nil
	}
}
