package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Manager is the field manager of all that the hub applies. It is Helm's own,
// so that either can take over from the other and still remove fields.
const Manager = "helm"

// fieldSet is a FieldsV1 tree. Keys are "f:NAME" for a field, "k:JSON" and
// "v:JSON" for a list entry, and "." for a node that is itself owned.
type fieldSet map[string]fieldSet

type owner struct {
	entry  metav1.ManagedFieldsEntry
	fields fieldSet
}

func (o *owner) isOurs() bool {
	return o.entry.Manager == Manager && o.entry.Operation == metav1.ManagedFieldsOperationApply && o.entry.Subresource == ""
}

// handTools are the field managers of tools that people type into, beside kubectl's.
var handTools = []string{"oc", "k9s", "curl", "dashboard", "node-fetch", "Mozilla"}

func (o *owner) isPerson() bool {
	return strings.HasPrefix(o.entry.Manager, "kubectl") || slices.Contains(handTools, o.entry.Manager)
}

func readOwners(entries []metav1.ManagedFieldsEntry) ([]*owner, error) {
	owners := make([]*owner, 0, len(entries))
	for _, entry := range entries {
		o := &owner{entry: entry, fields: fieldSet{}}
		if entry.FieldsV1 != nil {
			if err := json.Unmarshal(entry.FieldsV1.GetRawBytes(), &o.fields); err != nil {
				return nil, fmt.Errorf("reading the managed fields of %q: %w", entry.Manager, err)
			}
		}
		owners = append(owners, o)
	}
	return owners, nil
}

// withOurs adds the hub to the owners if it is missing.
func withOurs(owners []*owner, apiVersion string) (all []*owner, ours *owner) {
	if !slices.ContainsFunc(owners, (*owner).isOurs) {
		owners = append(owners, &owner{fields: fieldSet{}, entry: metav1.ManagedFieldsEntry{
			Manager: Manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: apiVersion, FieldsType: "FieldsV1",
		}})
	}
	return owners, owners[slices.IndexFunc(owners, (*owner).isOurs)]
}

// handOver makes the hub the owner of the given places, so that its next apply drops them.
func handOver(owners []*owner, places []place, apiVersion string) []*owner {
	owners, ours := withOurs(owners, apiVersion)
	for _, p := range places {
		for _, c := range p.claims {
			if !c.isOurs() {
				ours.fields.at(p.trail).merge(c.below)
				c.fields.remove(p.trail)
			}
		}
	}
	return owners
}

func entriesOf(owners []*owner) ([]metav1.ManagedFieldsEntry, error) {
	var entries []metav1.ManagedFieldsEntry
	for _, o := range owners {
		if len(o.fields) == 0 {
			continue
		}
		raw, err := json.Marshal(o.fields)
		if err != nil {
			return nil, err
		}
		o.entry.FieldsV1 = metav1.NewFieldsV1(string(raw))
		entries = append(entries, o.entry)
	}
	return entries, nil
}

// at returns the node at the end of a trail, which it makes if needed.
func (s fieldSet) at(trail []string) fieldSet {
	for _, key := range trail {
		if s[key] == nil {
			s[key] = fieldSet{}
		}
		s = s[key]
	}
	return s
}

func (s fieldSet) merge(other fieldSet) {
	for key, below := range other {
		s.at([]string{key}).merge(below)
	}
}

// remove also drops the parents that it empties, since an empty node means an owned one.
func (s fieldSet) remove(trail []string) {
	if len(trail) > 1 {
		s[trail[0]].remove(trail[1:])
	}
	if len(trail) == 1 || len(s[trail[0]]) == 0 {
		delete(s, trail[0])
	}
}
