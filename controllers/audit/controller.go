// Package audit puts holds, pins and decisions about rollouts on the audit stream.
package audit

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots;shootclasses,verbs=list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerregistrations;controllerinstallations,verbs=list;watch;patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=providerconfigs,verbs=list;watch;patch

const workers = 8

// Options are the controller's dependencies and settings.
type Options struct {
	Stream        *audit.Stream
	HasCrossplane bool
}

// recorder follows the objects of one kind.
type recorder struct {
	*reconciler.Controller
	stream *audit.Stream
	trails *trails
}

// Setup adds a controller for each kind to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) (err error) {
	kinds := map[string]client.Object{
		"Shoot": &fleet.Shoot{}, "ShootClass": &fleet.ShootClass{},
		install.KindControllerRegistration: &install.ControllerRegistration{}, "ControllerInstallation": &install.ControllerInstallation{},
	}
	if options.HasCrossplane {
		kinds["ProviderConfig"] = &services.ProviderConfig{}
	}
	for kind, empty := range kinds {
		r := &recorder{Controller: reconciler.New(manager, "audit-"+strings.ToLower(kind)), stream: options.Stream, trails: newTrails(kind)}
		r.Watch(empty, reconciler.Itself, r.trails)
		r.Handle(r.pass)
		err = errors.Join(err, r.Register(workers))
	}
	return err
}

// pass stores the ledger after each step's records. A kill in between then repeats that step alone, under the same IDs.
func (r *recorder) pass(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	for stored := false; ; {
		sighting, ledger, found := r.trails.next(key)
		if !found {
			return 0, nil
		}
		advance := ledger.See(sighting)
		if err := r.write(ctx, sighting, advance.Records); err != nil {
			return 0, err
		}
		if len(advance.Records) > 0 && !sighting.Gone {
			if err := r.store(ctx, sighting.Object, advance.Ledger); err != nil {
				return 0, err
			}
			stored = true
		}
		switch last := r.trails.done(key, advance.Ledger); {
		case !last:
		case sighting.Gone:
			return 0, nil
		case stored:
			// That write brings another pass.
			return advance.Wait, nil
		default:
			return advance.Wait, client.IgnoreNotFound(r.tidy(ctx, sighting.Object, advance.Ledger))
		}
	}
}

func (r *recorder) write(ctx context.Context, sighting audit.Sighting, records []audit.Record) (err error) {
	for _, record := range records {
		if record.Requester, err = sighting.Verify(ctx, r.Live, record.Requester.Name); err != nil {
			return err
		}
		if record.Shoot, err = r.shootOf(ctx, sighting.Object); err != nil {
			return err
		}
		if err := r.stream.Write(record); err != nil {
			return err
		}
	}
	return nil
}

// shootOf returns nil for an object that is not about one shoot.
func (r *recorder) shootOf(ctx context.Context, object client.Object) (*audit.Shoot, error) {
	switch object := object.(type) {
	case *fleet.Shoot:
		return audit.ShootOf(client.ObjectKeyFromObject(object), object), nil
	case *install.ControllerInstallation:
		key, shoot := index.ShootOf(object, object.Spec.ShootRef), &fleet.Shoot{}
		err := r.Client.Get(ctx, key, shoot)
		return audit.ShootOf(key, shoot), client.IgnoreNotFound(err)
	}
	return nil, nil
}
