package crossplane

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const (
	packageLabel      = "pkg.crossplane.io/package"
	revisionFinalizer = "revision.pkg.crossplane.io"

	stateActive   = "Active"
	stateInactive = "Inactive"
)

// advanceRevisions makes the revision of the package's reference the latest,
// and deactivates the others, which it returns oldest first. There is no
// current revision while one of that name is being deleted.
func (s *simulator) advanceRevisions(ctx context.Context, k kind, p *pkg, revisions []*revision) (current *revision, others []*revision, err error) {
	slices.SortFunc(revisions, func(a, b *revision) int { return cmp.Compare(a.Spec.Revision, b.Spec.Revision) })
	name := revisionName(p)
	want := revisionSpec{
		DesiredState: stateInactive, Image: p.Spec.Package, Revision: 1,
		PackagePullSecrets: p.Spec.PackagePullSecrets, SkipDependencyResolution: p.Spec.SkipDependencyResolution,
	}
	for _, r := range revisions {
		if r.Name == name {
			current = r
			want.DesiredState, want.Revision = r.Spec.DesiredState, max(want.Revision, r.Spec.Revision)
			continue
		}
		want.Revision = r.Spec.Revision + 1
		inactive := r.Spec
		inactive.DesiredState = stateInactive
		if err := s.writeRevisionSpec(ctx, k, r, inactive); err != nil {
			return nil, nil, err
		}
		others = append(others, r)
	}
	if p.Spec.RevisionActivationPolicy != "Manual" {
		want.DesiredState = stateActive
	}

	switch {
	case current == nil:
		current = &revision{Spec: want, ObjectMeta: metav1.ObjectMeta{
			Name:            name,
			Labels:          map[string]string{packageLabel: p.Name},
			Finalizers:      []string{revisionFinalizer},
			OwnerReferences: []metav1.OwnerReference{k.controller(p)},
		}}
		return current, others, create(ctx, s, k.revisions(), current)
	case terminating(current):
		return nil, others, nil
	default:
		return current, others, s.writeRevisionSpec(ctx, k, current, want)
	}
}

func (s *simulator) writeRevisionSpec(ctx context.Context, k kind, r *revision, spec revisionSpec) error {
	if terminating(r) || equality.Semantic.DeepEqual(r.Spec, spec) {
		return nil
	}
	r.Spec = spec
	return patch(ctx, s, k.revisions(), &r.ObjectMeta, &spec)
}

// pruneHistory deletes the oldest of a package's former revisions. A limit of 0 keeps all.
func (s *simulator) pruneHistory(ctx context.Context, k kind, p *pkg, former []*revision) error {
	limit := p.Spec.RevisionHistoryLimit
	if limit <= 0 || len(former) <= limit {
		return nil
	}
	for _, r := range former[:len(former)-limit] {
		if err := remove(ctx, s, k.revisions(), r); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulator) settleRevisions(ctx context.Context, k kind, revisions []*revision) error {
	for _, r := range revisions {
		if workloads.IsHeld(r) || terminating(r) {
			continue
		}
		if err := s.settleRevision(ctx, k, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulator) settleRevision(ctx context.Context, k kind, r *revision) error {
	if k == configurationKind {
		if err := s.installDependency(ctx, r); err != nil {
			return err
		}
	}
	refs, obstacle, err := s.establish(ctx, k, r)
	if err != nil {
		return err
	}
	status := revisionStatus{Conditions: s.running.revisionConditions(k, r, obstacle), ObjectRefs: refs, ResolvedImage: r.Spec.Image}
	if equality.Semantic.DeepEqual(r.Status, status) {
		return nil
	}
	r.Status = status
	return update(ctx, s, k.revisions(), r, "status")
}
