// Package boshtenant serves tenants' BOSH kinds on the onboarding cluster. It writes to a Director as
// the namespace's team, and leaves uploads, which need the hub's identity, to the platform's controllers.
package boshtenant

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	Platform tenancy.Platform
	Pool     *directors.Pool
	Workers  int
}

// Setup adds the controllers to the onboarding manager.
func Setup(manager mcmanager.Manager, options Options) error {
	return errors.Join(setupTeams(manager, options), setupConfigs(manager, options), setupArchives(manager, options), setupDeployments(manager, options))
}

// controller is what the controllers of all kinds share.
type controller struct {
	*reconciler.Controller
	Options
	// list is an empty one of the controller's kind.
	list client.ObjectList
}

// newController wakes a kind's objects when their namespace joins or leaves a Director, or that changes.
func newController(manager mcmanager.Manager, options Options, name string, list client.ObjectList) *controller {
	c := &controller{reconciler.New(manager, "bosh-"+name), options, list}
	c.WatchIn(c.Platform.Cache, referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		if namespace := secret.GetLabels()[directors.LabelNamespace]; namespace != "" {
			return c.keys(ctx, namespace, always)
		}
		return nil
	})
	c.WatchIn(c.Platform.Cache, &bosh.Director{}, func(ctx context.Context, d client.Object) (keys []types.NamespacedName) {
		teams := &bosh.TeamList{}
		logFailure(ctx, c.Client.List(ctx, teams, client.UnsafeDisableDeepCopy))
		for i := range teams.Items {
			if teams.Items[i].Spec.Director == d.GetName() {
				keys = append(keys, c.keys(ctx, teams.Items[i].Namespace, always)...)
			}
		}
		return keys
	}, directorChanged)
	c.Watch(&bosh.Team{}, c.inNamespace(always), teamChanged)
	return c
}

var (
	directorChanged = reconciler.Changed(func(before, after *bosh.Director) bool {
		return before.Generation != after.Generation || directors.Usable(before) != directors.Usable(after) || before.Status.CanCompile != after.Status.CanCompile
	})
	teamChanged = reconciler.Changed(func(before, after *bosh.Team) bool {
		return isReady(before) != isReady(after) || !before.Status.SecretSince.Equal(after.Status.SecretSince)
	})
)

func always(client.Object) bool { return true }

func isDeleted(object client.Object) bool { return !object.GetDeletionTimestamp().IsZero() }

// inNamespace wakes some of the kind's objects beside one that has changed.
func (c *controller) inNamespace(wanted func(client.Object) bool) reconciler.Mapper {
	return func(ctx context.Context, changed client.Object) []types.NamespacedName {
		return c.keys(ctx, changed.GetNamespace(), wanted)
	}
}

func (c *controller) keys(ctx context.Context, namespace string, wanted func(client.Object) bool) []types.NamespacedName {
	list, _ := c.list.DeepCopyObject().(client.ObjectList)
	return index.Where(ctx, c.Client, list, wanted, client.InNamespace(namespace))
}

// listed returns a namespace's objects of a kind by name. They must not be changed.
func listed[T client.Object](ctx context.Context, reader client.Reader, empty client.ObjectList, namespace string) (map[string]T, error) {
	list, _ := empty.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	objects := map[string]T{}
	return objects, meta.EachListItem(list, func(item runtime.Object) error {
		object, _ := item.(T)
		objects[object.GetName()] = object
		return nil
	})
}

// logFailure is for watches, whose objects still get their periodic pass.
func logFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Finding what a change affects")
	}
}
