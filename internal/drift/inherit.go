package drift

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	lastAppliedTrail = []string{"f:metadata", "f:annotations", "f:" + corev1.LastAppliedConfigAnnotation}
	helmMarkTrail    = []string{"f:metadata", "f:annotations", "f:meta.helm.sh/release-name"}
	managedByTrail   = []string{"f:metadata", "f:labels", "f:app.kubernetes.io/managed-by"}

	deliveryTools = []string{Manager, "kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "before-first-apply"}
)

// hasDelivered tells whoever has put an object there from those who have edited it since. Helm 3 writes under the name of its binary.
func (o *owner) hasDelivered() bool {
	return !o.isOurs() && o.entry.Subresource == "" &&
		(Controller(o.entry.Manager) != "" || slices.Contains(deliveryTools, o.entry.Manager) || o.fields.has(helmMarkTrail) || o.fields.has(lastAppliedTrail))
}

// inherit gives the hub what earlier deliverers have asked for, so that it can remove that, and reports whether there were any.
// An update also owns what the server has defaulted. That goes to nobody, or the next apply could change it.
func inherit(owners []*owner, previous *unstructured.Unstructured, apiVersion string) ([]*owner, bool) {
	if !slices.ContainsFunc(owners, (*owner).hasDelivered) {
		return owners, false
	}
	owners, ours := withOurs(owners, apiVersion)
	// An object that nobody owns anything of would go to a made-up manager.
	ours.fields.at(managedByTrail)
	for _, o := range owners {
		switch {
		case !o.hasDelivered():
			continue
		case o.entry.Operation == metav1.ManagedFieldsOperationApply:
			ours.fields.merge(o.fields)
		case previous != nil:
			ours.fields.merge(o.fields.within(previous.Object))
		}
		if o.fields.has(lastAppliedTrail) {
			ours.fields.at(lastAppliedTrail)
		}
	}
	return slices.DeleteFunc(owners, (*owner).hasDelivered), true
}

func (s fieldSet) has(trail []string) bool {
	for _, key := range trail {
		if s = s[key]; s == nil {
			return false
		}
	}
	return true
}

// within returns the part of a set that a value has.
func (s fieldSet) within(value any) fieldSet {
	kept := fieldSet{}
	for key, below := range s {
		part := place{trail: []string{key}}.in(value)
		if key == "." || part == nil {
			continue
		}
		inner := below.within(part)
		if strings.HasPrefix(key, "k:") {
			inner["."] = fieldSet{}
		}
		if len(inner) > 0 || len(below) == 0 {
			kept[key] = inner
		}
	}
	return kept
}
