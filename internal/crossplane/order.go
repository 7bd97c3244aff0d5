// Package crossplane holds what the controllers of the Crossplane service share, and their pure decisions.
package crossplane

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

type named interface{ ID() services.Component }

// Find returns a component's entry in a list, or nil.
func Find[T named](list []T, component services.Component) *T {
	if i := slices.IndexFunc(list, func(entry T) bool { return entry.ID() == component }); i >= 0 {
		return &list[i]
	}
	return nil
}

// See flattens a tenant's object. Configurations come last, so that what they depend on is not pulled in a second time.
func See(object *services.Crossplane) services.Seen {
	items := []services.Item{{Component: services.Core(), Version: object.Spec.Version}}
	add := func(kind services.Kind, packages []services.Package) {
		for _, p := range packages {
			items = append(items, services.Item{Component: services.Component{Kind: kind, Name: p.Name}, Version: p.Version})
		}
	}
	add(services.KindProvider, object.Spec.Providers)
	add(services.KindFunction, object.Spec.Functions)
	add(services.KindConfiguration, object.Spec.Configurations)
	return services.Seen{UID: string(object.UID), Generation: object.Generation, Items: items}
}

// Reorder returns the order of an instance whose tenant's object is now as given. Only an edit that
// the hub has witnessed removes or downgrades, since any other difference may come from an old backup.
func Reorder(record *services.CrossplaneInstanceSpec, now services.Seen) []services.Item {
	witnessed := now.UID == record.Seen.UID && now.Generation > record.Seen.Generation
	edited := func(component services.Component) bool {
		return witnessed && versionIn(record.Seen.Items, component) != versionIn(now.Items, component)
	}
	var order []services.Item
	for _, item := range now.Items {
		assigned := Find(record.Assigned, item.Component)
		if assigned != nil && !edited(item.Component) && versionIn(record.Order, item.Component) != item.Version && !isNewer(item.Version, assigned.Version) {
			item.Version = assigned.Version
		}
		order = append(order, item)
	}
	for _, item := range record.Order {
		if assigned := Find(record.Assigned, item.Component); assigned != nil && Find(now.Items, item.Component) == nil && !edited(item.Component) {
			order = append(order, assigned.Item)
		}
	}
	return order
}

func versionIn(items []services.Item, component services.Component) string {
	if item := Find(items, component); item != nil {
		return item.Version
	}
	return ""
}

// isNewer is false for versions that cannot be compared.
func isNewer(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}
