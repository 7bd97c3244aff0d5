package crossplane

import (
	"cmp"
	"fmt"
	"slices"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Entry is one version in the catalogue.
type Entry struct {
	// Assignment has no Source for Crossplane itself until its revision is known.
	services.Assignment
	Availability services.Availability
	// Faulty means that it cannot be installed as it stands.
	Faulty bool
}

// Catalogue holds each component's entries, in the operators' order.
type Catalogue struct {
	components []services.Component
	entries    map[services.Component][]*Entry
}

// NewCatalogue flattens a ProviderConfig.
func NewCatalogue(spec *services.ProviderConfigSpec) *Catalogue {
	c := &Catalogue{entries: map[services.Component][]*Entry{}}
	for _, v := range spec.Versions {
		c.add(v.Availability, services.Assignment{
			Item: services.Item{Component: services.Core(), Version: v.Version}, PullSecretRefs: v.PullSecretRefs, CABundleRef: spec.CABundleRef,
		})
	}
	c.addPackages(services.KindProvider, spec.Providers)
	c.addPackages(services.KindFunction, spec.Functions)
	c.addPackages(services.KindConfiguration, spec.Configurations)
	return c
}

func (c *Catalogue) addPackages(kind services.Kind, packages []services.CataloguePackage) {
	for _, p := range packages {
		for _, v := range p.Versions {
			source := p.Repository + ":" + v.Version
			if v.Digest != "" {
				source += "@" + v.Digest
			}
			item := services.Item{Component: services.Component{Kind: kind, Name: p.Name}, Version: v.Version}
			c.add(v.Availability, services.Assignment{Item: item, Source: source, PullSecretRefs: p.PullSecretRefs})
		}
	}
}

func (c *Catalogue) add(availability services.Availability, assignment services.Assignment) {
	component := assignment.Component
	if c.entries[component] == nil {
		c.components = append(c.components, component)
	}
	c.entries[component] = append(c.entries[component], &Entry{Assignment: assignment, Availability: cmp.Or(availability, services.Offered)})
}

// Entries returns every version of every component.
func (c *Catalogue) Entries() []*Entry {
	var all []*Entry
	for _, component := range c.components {
		all = append(all, c.entries[component]...)
	}
	return all
}

// Entry returns an item's entry, or nil.
func (c *Catalogue) Entry(item services.Item) *Entry {
	for _, entry := range c.entries[item.Component] {
		if entry.Version == item.Version {
			return entry
		}
	}
	return nil
}

// Availability is Withdrawn for what the catalogue does not list.
func (c *Catalogue) Availability(item services.Item) services.Availability {
	if entry := c.Entry(item); entry != nil {
		return entry.Availability
	}
	return services.Withdrawn
}

// orderable returns the versions of a component that are not withdrawn.
func (c *Catalogue) orderable(component services.Component) []string {
	return c.versions(component, services.Offered, services.Deprecated)
}

func (c *Catalogue) versions(component services.Component, wanted ...services.Availability) []string {
	var versions []string
	for _, entry := range c.entries[component] {
		if slices.Contains(wanted, entry.Availability) {
			versions = append(versions, entry.Version)
		}
	}
	return versions
}

// Offers returns what tenants' Catalogs list.
func (c *Catalogue) Offers() []fleet.CatalogItem {
	var items []fleet.CatalogItem
	for _, component := range c.components {
		if len(c.orderable(component)) > 0 {
			items = append(items, fleet.CatalogItem{
				Kind: string(component.Kind), Name: component.Name,
				Versions: c.versions(component, services.Offered), DeprecatedVersions: c.versions(component, services.Deprecated),
			})
		}
	}
	return items
}

// Resolve looks up what a tenant orders anew. A refusal lists what is on offer.
func (c *Catalogue) Resolve(item services.Item) (services.Assignment, *services.Refusal) {
	entry, versions := c.Entry(item), c.orderable(item.Component)
	switch {
	case entry != nil && entry.Availability == services.Withdrawn:
		return services.Assignment{}, refuse(item, ReasonNotOffered, "%s is withdrawn; on offer: %s", item, listed(versions))
	case entry == nil && len(versions) == 0 && item.Kind != services.KindCrossplane:
		return services.Assignment{}, refuse(item, ReasonNotOffered, "there is no %s; on offer: %s", item.Component, listed(c.namesOf(item.Kind)))
	case entry == nil:
		return services.Assignment{}, refuse(item, ReasonNotOffered, "there is no %s; on offer: %s", item, listed(versions))
	case !entry.isUsable():
		return services.Assignment{}, refuse(item, ReasonUnavailable, "%s cannot be installed just now, and will be when it can; the operators can see why", item)
	}
	return entry.Assignment, nil
}

func (e *Entry) isUsable() bool { return e != nil && !e.Faulty && e.Source != "" }

func (c *Catalogue) namesOf(kind services.Kind) []string {
	var names []string
	for _, component := range c.components {
		if component.Kind == kind && len(c.orderable(component)) > 0 {
			names = append(names, component.Name)
		}
	}
	return names
}

func refuse(item services.Item, reason, format string, args ...any) *services.Refusal {
	return &services.Refusal{Item: item, Reason: reason, Message: reconciler.Shorten(fmt.Sprintf(format, args...))}
}

// Trusts reports whether a shoot of this trust may have Crossplane. Without a catalogue, the default holds.
func Trusts(config *services.ProviderConfig, trust fleet.Trust) bool {
	if config == nil {
		return trust == fleet.TrustOperator
	}
	return slices.Contains(config.Spec.Trust, trust)
}
