package release

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
)

// Stored is a release as its record has it, which is the desired state until an input changes.
type Stored struct {
	Running install.RunningRelease
	// Objects are in the order of installation.
	Objects []Object
}

// Running reads which chart a record holds.
func (s *Shoot) Running(ctx context.Context, record Record) (install.RunningRelease, error) {
	stored, err := s.readRecord(ctx, record)
	if err != nil {
		return install.RunningRelease{}, err
	}
	return runningOf(stored), nil
}

// Stored reads a record. It fails with MissingKind if the shoot no longer serves all of its kinds.
func (s *Shoot) Stored(ctx context.Context, release install.Release, record Record) (*Stored, error) {
	stored, err := s.readRecord(ctx, record)
	if err != nil {
		return nil, err
	}
	parsed, err := parse(stored.Manifest)
	if err != nil {
		return nil, err
	}
	catalog, err := s.currentCatalog(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := catalog.with(kindsDefinedBy(parsed)).placeAll(parsed, release.Namespace)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		// Helm adds these when it applies, so the manifest lacks them.
		marks := metav1.ObjectMeta{Labels: object.GetLabels(), Annotations: object.GetAnnotations()}
		metav1.SetMetaDataLabel(&marks, managedByLabel, managedByHelm)
		metav1.SetMetaDataAnnotation(&marks, nameAnnotation, release.Name)
		metav1.SetMetaDataAnnotation(&marks, namespaceAnnotation, release.Namespace)
		object.SetLabels(marks.Labels)
		object.SetAnnotations(marks.Annotations)
	}
	return &Stored{Running: runningOf(stored), Objects: objects}, nil
}

// Finding is how a live object compares with its release.
type Finding struct {
	Live
	// Deleted means that the object should exist and does not.
	Deleted bool
	// Changed holds JSON pointers, and Managers says who made those changes.
	Changed, Managers []string
}

// Rival names a GitOps controller that has made one of the changes after a time, or is empty.
func (f Finding) Rival(after time.Time) string {
	if f.Object == nil {
		return ""
	}
	for _, entry := range f.Object.GetManagedFields() {
		if rival := drift.Controller(entry.Manager); rival != "" && slices.Contains(f.Managers, entry.Manager) && entry.Time != nil && entry.Time.After(after) {
			return rival
		}
	}
	return ""
}

// Drifted reports whether the object needs repair.
func (f Finding) Drifted() bool { return f.Deleted || len(f.Changed) > 0 }

// Inspect compares one object with the shoot's. It only reads.
func (s *Shoot) Inspect(ctx context.Context, slot Slot, object Object) (Finding, error) {
	id := object.ID()
	live, err := s.get(ctx, id)
	finding := Finding{Live: Live{ID: id, Object: live}}
	switch {
	case err != nil:
		return finding, fmt.Errorf("reading %s: %w", id, err)
	case live == nil:
		// To make an expired Job again would run it for ever.
		finding.Deleted = !expiresWhenFinished(object) && !drift.IgnoresObject(slot.Settings.Ignore, id.Kind, id.Name)
	case belongsToAnother(live, slot.Release):
		return finding, conflict(id, OfObject(live))
	case slot.KeepCRDs && isCRD(live):
	case live.GetDeletionTimestamp() == nil:
		plan, err := drift.Compare(object.Unstructured, live, drift.Options{Ignore: slot.Settings.Ignore})
		finding.Changed, finding.Managers = plan.Changed, plan.Managers
		return finding, err
	}
	return finding, nil
}

// Repair puts one object back as the release has it. It makes no Helm revision.
func (s *Shoot) Repair(ctx context.Context, slot Slot, object Object) (Live, error) {
	live, err := s.converge(ctx, slot.Release, object, drift.Options{Ignore: slot.Settings.Ignore}, false)
	if err != nil {
		err = fmt.Errorf("repairing %s: %w", object.ID(), err)
	}
	return Live{ID: object.ID(), Object: live}, err
}
