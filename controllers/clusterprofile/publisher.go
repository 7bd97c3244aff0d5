package clusterprofile

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/requeue"
)

const (
	publisherName    = "publisher"
	publisherWorkers = 4
	passTimeout      = time.Minute
)

// The address for others can change without an event, as the gateway's CA does. An idle pass reads only caches.
var recheckPace = requeue.Pace{First: time.Minute, Longest: time.Minute}

// publisher works on the name that a Shoot and its profile share, so it also finds a profile whose Shoot is gone.
type publisher struct {
	*reconciler.Controller
	profiles *optionalkind.Watch
	registry *registry.Registry
	gate     reconciler.Gate[*fleet.Shoot]
}

func addPublisher(manager mcmanager.Manager, profiles *optionalkind.Watch, shoots *registry.Registry) error {
	c := reconciler.New(manager, publisherName)
	p := &publisher{Controller: c, profiles: profiles, registry: shoots}
	p.gate = pershoot.Gate(c, shoots, func(shoot *fleet.Shoot) types.NamespacedName { return client.ObjectKeyFromObject(shoot) })
	c.Handle(p.pass)
	c.Watch(&fleet.Shoot{}, reconciler.Itself)
	shoots.OnObservation(func(shoot types.NamespacedName) { c.Wake(shoot) })
	profiles.OnObject(func(profile types.NamespacedName) { c.Wake(profile) })
	profiles.OnState(func() { c.Wake(p.allNames(context.Background())...) })
	// Wakes are lost before the controller starts, and nothing else would bring up a profile without a Shoot.
	c.WakeAtStart(p.allNames)
	return c.Register(publisherWorkers)
}

func (p *publisher) allNames(ctx context.Context) []types.NamespacedName {
	keys := index.Keys(ctx, p.Client, &fleet.ShootList{})
	if profiles, err := p.profiles.Client(); err == nil {
		keys = append(keys, index.Keys(ctx, profiles, &inventory.ClusterProfileList{})...)
	}
	return keys
}

func (p *publisher) pass(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	ctx, leave, admitted := p.gate(ctx, &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})
	if !admitted {
		return 0, nil
	}
	defer leave()
	bounded, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()

	shoot := &fleet.Shoot{}
	if err := p.Client.Get(bounded, key, shoot); apierrors.IsNotFound(err) {
		return 0, p.withdraw(bounded, key)
	} else if err != nil {
		return 0, err
	}
	before := shoot.DeepCopy()
	if !isPublishable(shoot) {
		meta.RemoveStatusCondition(&shoot.Status.Conditions, fleet.ConditionProfilePublished)
		return 0, errors.Join(p.withdraw(bounded, key), client.IgnoreNotFound(reconciler.PatchStatus(bounded, p.Client, before, shoot)))
	}

	outcome := p.publish(bounded, shoot)
	if outcome.IsSilent() || ctx.Err() != nil {
		return requeue.Progressing.Wait(0), nil
	}
	reconciler.Report(shoot, fleet.ConditionProfilePublished, outcome)
	wait := recheckPace.Wait(0)
	if !outcome.IsDone() && !outcome.IsStalled() {
		wait = requeue.Progressing.Wait(2)
	}
	return wait, client.IgnoreNotFound(reconciler.PatchStatus(bounded, p.Client, before, shoot))
}

func (p *publisher) publish(ctx context.Context, shoot *fleet.Shoot) reconciler.Outcome {
	profiles, err := p.profiles.Client()
	if err != nil {
		return unwatched(err)
	}
	key, profile := client.ObjectKeyFromObject(shoot), &inventory.ClusterProfile{}
	if err := profiles.Get(ctx, key, profile); client.IgnoreNotFound(err) != nil {
		return unwatched(err)
	} else if err == nil && !isOwn(profile) {
		return reconciler.Stalled("NameTaken", "ClusterProfile %s belongs to the cluster manager %s, so the hub leaves it alone; remove it, or register the shoot under another name",
			key, profile.Spec.ClusterManager.Name)
	}

	switch err := p.write(ctx, client.WithFieldOwner(profiles, "trellis-"+publisherName), shoot, profile); {
	case apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// A cache is behind, and its watch brings the next pass.
		return reconciler.Silent()
	case err != nil:
		return reconciler.Failed("WriteFailed", fmt.Errorf("writing ClusterProfile %s: %w; the hub keeps trying", key, err))
	}
	return reconciler.Done("Published", "published as ClusterProfile %s", key)
}

// write creates the profile if it is empty, and otherwise updates the parts that differ.
func (p *publisher) write(ctx context.Context, profiles client.Client, shoot *fleet.Shoot, profile *inventory.ClusterProfile) error {
	var address *rest.Config
	if connection, err := p.registry.Connection(client.ObjectKeyFromObject(shoot)); err == nil {
		address = connection.Endpoint.ForOthers()
	}
	before := profile.DeepCopy()
	describe(profile, shoot)
	var err error
	switch {
	case before.UID == "":
		err = profiles.Create(ctx, profile)
	case !equality.Semantic.DeepEqual(before, profile):
		err = profiles.Update(ctx, profile)
	}
	if err != nil {
		return err
	}
	status, err := statusOf(profile, shoot, address)
	if err != nil || equality.Semantic.DeepEqual(status, profile.Status) {
		return err
	}
	profile.Status = status
	return profiles.Status().Update(ctx, profile)
}

// withdraw deletes the hub's own profile of a name, if there is one.
func (p *publisher) withdraw(ctx context.Context, key types.NamespacedName) error {
	profiles, err := p.profiles.Client()
	if err != nil {
		// Once profiles can be read, each gets a pass.
		return nil
	}
	profile := &inventory.ClusterProfile{}
	if err := profiles.Get(ctx, key, profile); err != nil || !isOwn(profile) || !profile.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(err)
	}
	// The two caches are apart, so that of Shoots may be the older.
	shoot := &fleet.Shoot{}
	if err := p.Live.Get(ctx, key, shoot); client.IgnoreNotFound(err) != nil || err == nil && isPublishable(shoot) {
		return err
	}
	return client.IgnoreNotFound(profiles.Delete(ctx, profile, client.Preconditions{UID: &profile.UID}))
}
