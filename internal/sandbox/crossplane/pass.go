package crossplane

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// inventory is the packages of one kind, and their revisions.
type inventory struct {
	kind      kind
	packages  []*pkg
	revisions []*revision
}

// pass carries on after a failure, so that one refused package holds up no other.
func (s *simulator) pass(ctx context.Context) error {
	inventories := make([]inventory, len(packageKinds))
	for i, k := range packageKinds {
		// Revisions come first: then an owner that is not listed is really gone.
		revisions, revisionsErr := list[revision](ctx, s, k.revisions(), "")
		packages, packagesErr := list[pkg](ctx, s, k, "")
		if err := errors.Join(revisionsErr, packagesErr); err != nil {
			return err
		}
		inventories[i] = inventory{kind: k, packages: packages, revisions: revisions}
	}
	errs := []error{s.collectGarbage(ctx, inventories)}
	for _, inv := range inventories {
		for _, p := range inv.packages {
			if workloads.IsHeld(p) || terminating(p) {
				continue
			}
			owned := slices.DeleteFunc(slices.Clone(inv.revisions), func(r *revision) bool { return !metav1.IsControlledBy(r, p) })
			errs = append(errs, s.settlePackage(ctx, inv.kind, p, owned))
		}
	}
	return errors.Join(errs...)
}
