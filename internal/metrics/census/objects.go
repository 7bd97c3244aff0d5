package census

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// objects share their memory with the cache, and must not be changed.
type objects struct {
	shoots        fleet.ShootList
	requests      fleet.AccessRequestList
	bindings      fleet.ShootBindingList
	deployments   install.ControllerDeploymentList
	registrations install.ControllerRegistrationList
	installations install.ControllerInstallationList
	buckets       install.BackupBucketList
	entries       install.BackupEntryList
}

// read lists only kinds that every hub caches anyway.
func read(ctx context.Context, cache client.Reader) (*objects, error) {
	o := &objects{}
	for _, list := range []client.ObjectList{&o.shoots, &o.requests, &o.bindings, &o.deployments, &o.registrations, &o.installations, &o.buckets, &o.entries} {
		if err := cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("reading %T: %w", list, err)
		}
	}
	return o, nil
}

func (t tally) add(o *objects, now time.Time) {
	onShoot := make(map[client.ObjectKey][]*install.ControllerInstallation, len(o.shoots.Items))
	for i := range o.installations.Items {
		installation := &o.installations.Items[i]
		shoot := client.ObjectKey{Namespace: installation.Namespace, Name: installation.Spec.ShootRef.Name}
		onShoot[shoot] = append(onShoot[shoot], installation)
	}
	sources := t.addInstalls(o)
	for i := range o.shoots.Items {
		shoot := &o.shoots.Items[i]
		installations := onShoot[client.ObjectKeyFromObject(shoot)]
		t.addShoot(shoot, installations, now)
		for _, installation := range installations {
			t.addRelease(installation, sources)
		}
	}
	for i := range o.requests.Items {
		t.addRequest(&o.requests.Items[i], now)
	}
	t.addDeletions(o, now)
}
