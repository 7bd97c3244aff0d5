package demand

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// echoDelay lets the cache see all of one pass's new installations before they bring on the next.
const echoDelay = 200 * time.Millisecond

func (c controller) watch() {
	c.Watch(&fleet.Shoot{}, reconciler.Itself, reconciler.IntentChanged)
	c.Watch(&install.BackupEntry{}, shootOf, reconciler.CreatedOrDeleted)
	c.Watch(&install.BackupBucket{}, func(ctx context.Context, bucket client.Object) []types.NamespacedName {
		return append(shootOf(ctx, bucket), c.shootsOfEntries(ctx, client.ObjectKeyFromObject(bucket))...)
	}, reconciler.CreatedOrDeleted)

	c.Watch(&install.ControllerRegistration{}, func(ctx context.Context, object client.Object) []types.NamespacedName {
		registration, _ := object.(*install.ControllerRegistration)
		return c.shootsAffectedBy(ctx, registration)
	}, reconciler.IntentChanged)
	offers.WatchDeployments(c.Controller, func(ctx context.Context, name string) []types.NamespacedName {
		registration := &install.ControllerRegistration{}
		if err := c.Client.Get(ctx, types.NamespacedName{Name: name}, registration); err != nil {
			return nil
		}
		return c.shootsAffectedBy(ctx, registration)
	})

	created := predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }, DeleteFunc: func(event.DeleteEvent) bool { return false }}
	c.WatchBatched(&install.ControllerInstallation{}, echoDelay, shootOf, created)
	c.Watch(&install.ControllerInstallation{}, shootOf, predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}, reconciler.Changed(bearsOnDemand))
}

// bearsOnDemand passes changes of spec, of an approval, of the readiness that dependents wait for, and of Required.
func bearsOnDemand(before, after *install.ControllerInstallation) bool {
	isFree := func(installation *install.ControllerInstallation) bool {
		return reconciler.Current(installation, install.ConditionRequired) != nil && !reconciler.IsTrue(installation, install.ConditionRequired)
	}
	return before.Generation != after.Generation ||
		before.Annotations[install.AnnotationApproveRemoval] != after.Annotations[install.AnnotationApproveRemoval] ||
		reconciler.IsTrue(before, common.ConditionReady) != reconciler.IsTrue(after, common.ConditionReady) ||
		reconciler.IsTrue(before, install.ConditionRequired) != reconciler.IsTrue(after, install.ConditionRequired) ||
		isFree(before) != isFree(after)
}

func shootOf(_ context.Context, object client.Object) []types.NamespacedName {
	var ref common.Reference
	switch typed := object.(type) {
	case *install.ControllerInstallation:
		ref = typed.Spec.ShootRef
	case *install.BackupBucket:
		ref = typed.Spec.ShootRef
	case *install.BackupEntry:
		ref = typed.Spec.ShootRef
	}
	return []types.NamespacedName{index.ShootOf(object, ref)}
}

func (c controller) shootsOfEntries(ctx context.Context, bucket types.NamespacedName) []types.NamespacedName {
	return index.Map(ctx, c.Client, &install.BackupEntryList{}, shootOf, index.ByBucket(bucket))
}

// shootsAffectedBy returns the shoots that have a registration or could want it, or one that depends on it.
func (c controller) shootsAffectedBy(ctx context.Context, changed *install.ControllerRegistration) (shoots []types.NamespacedName) {
	seen := sets.New(changed.Name)
	for pending := []*install.ControllerRegistration{changed}; len(pending) > 0; pending = pending[1:] {
		registration := pending[0]
		shoots = slices.Concat(shoots, c.shootsThatCouldWant(ctx, registration),
			index.Map(ctx, c.Client, &install.ControllerInstallationList{}, shootOf, index.ByRegistration(registration.Name)))
		for _, key := range index.Keys(ctx, c.Client, &install.ControllerRegistrationList{}, index.ByDependency(registration.Name)) {
			if dependent := (&install.ControllerRegistration{}); !seen.Has(key.Name) && c.Client.Get(ctx, key, dependent) == nil {
				seen.Insert(key.Name)
				pending = append(pending, dependent)
			}
		}
	}
	return shoots
}

func (c controller) shootsThatCouldWant(ctx context.Context, registration *install.ControllerRegistration) (shoots []types.NamespacedName) {
	// An invalid selector selects nothing, and is the rollout's to report.
	selector, _ := demand.Selector(registration)
	if registration.Spec.Deployment.Policy == install.PolicyAlways ||
		slices.ContainsFunc(registration.Spec.Resources, func(resource install.ServedResource) bool { return resource.AutoEnable }) {
		return index.Keys(ctx, c.Client, &fleet.ShootList{}, client.MatchingLabelsSelector{Selector: selector})
	}
	for _, resource := range registration.Spec.Resources {
		shoots = append(shoots, c.shootsThatDemand(ctx, resource.Pair)...)
	}
	return slices.DeleteFunc(shoots, func(key types.NamespacedName) bool {
		shoot := &fleet.Shoot{}
		return c.Client.Get(ctx, key, shoot, client.UnsafeDisableDeepCopy) != nil || !selector.Matches(labels.Set(shoot.Labels))
	})
}

func (c controller) shootsThatDemand(ctx context.Context, pair install.Pair) (shoots []types.NamespacedName) {
	ofType := index.ByPair(install.Pair{Kind: extensions.KindBackupBucket, Type: pair.Type})
	switch pair.Kind {
	case extensions.KindBackupBucket:
		return index.Map(ctx, c.Client, &install.BackupBucketList{}, shootOf, ofType)
	case extensions.KindBackupEntry:
		for _, bucket := range index.Keys(ctx, c.Client, &install.BackupBucketList{}, ofType) {
			shoots = append(shoots, c.shootsOfEntries(ctx, bucket)...)
		}
		return shoots
	case extensions.KindExtension:
		// Another registration may have enabled it automatically.
		shoots = index.Map(ctx, c.Client, &install.ControllerInstallationList{}, shootOf, index.ByPair(pair))
	}
	return append(shoots, index.Keys(ctx, c.Client, &fleet.ShootList{}, index.ByPair(pair))...)
}
