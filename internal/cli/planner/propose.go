package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/retry"
)

// Propose has the platform default and check each manifest in a dry run. It writes only stored charts.
func (m *Manifests) Propose(ctx context.Context, p *platform.Platform) (spec install.PlanSpec, _ error) {
	seen := map[string]string{}
	for _, entry := range m.objects {
		object := entry.object
		name := object.GetName()
		if shoot, isShoot := object.(*fleet.Shoot); isShoot {
			shoot.Namespace = cmp.Or(shoot.Namespace, p.Namespace)
			name = shoot.Namespace + "/" + name
		}
		name = object.GetObjectKind().GroupVersionKind().Kind + " " + name
		if other, twice := seen[name]; twice {
			return spec, fmt.Errorf("%s: %s is also in %s", entry.file, name, other)
		}
		seen[name] = entry.file
		if err := m.propose(ctx, p, entry, &spec); err != nil {
			return spec, fmt.Errorf("%s: %s: %w", entry.file, name, err)
		}
	}
	return spec, nil
}

func (m *Manifests) propose(ctx context.Context, p *platform.Platform, entry manifest, spec *install.PlanSpec) (err error) {
	name := common.Reference{Name: entry.object.GetName()}
	switch object := entry.object.(type) {
	case *corev1.Secret:
		object.Namespace = common.HubNamespace
		err = client.IgnoreAlreadyExists(p.Create(ctx, object))
	case *install.ControllerRegistration:
		accepted := &install.ControllerRegistration{}
		err = dryRun(ctx, p, entry, accepted)
		spec.Registrations = append(spec.Registrations, plan.Proposed(name.Name, accepted.Spec))
	case *install.ControllerDeployment:
		accepted := &install.ControllerDeployment{}
		err = dryRun(ctx, p, entry, accepted)
		spec.Deployments = append(spec.Deployments, plan.Proposed(name.Name, accepted.Spec))
	case *fleet.Shoot:
		live, accepted := &fleet.Shoot{}, &fleet.Shoot{}
		if err = p.Get(ctx, client.ObjectKeyFromObject(object), live); apierrors.IsNotFound(err) {
			return errors.New("it is not registered, so it cannot be asked")
		} else if err == nil {
			err = dryRun(ctx, p, entry, accepted)
		}
		if err == nil && !equality.Semantic.DeepEqual(live.Spec, accepted.Spec) {
			m.note("%s: the spec of Shoot %s differs too, and only its labels have a part in the plan.", entry.file, object.Name)
		}
		spec.Shoots = append(spec.Shoots, install.ProposedShoot{Reference: name, Namespace: object.Namespace, Labels: accepted.Labels})
	}
	return err
}

// dryRun replaces the spec and labels rather than applies them: an apply would keep
// what the manifest has dropped, unless it were made by whoever set it.
func dryRun(ctx context.Context, p *platform.Platform, entry manifest, accepted client.Object) error {
	given := &unstructured.Unstructured{}
	if err := given.UnmarshalJSON(entry.raw); err != nil {
		return err
	}
	given.SetNamespace(entry.object.GetNamespace())
	return retry.OnConflict(func() error {
		object := given.DeepCopy()
		err := p.Get(ctx, client.ObjectKeyFromObject(given), object)
		switch {
		case apierrors.IsNotFound(err):
			object.SetResourceVersion("")
			err = p.Create(ctx, object, client.DryRunAll)
		case err == nil && object.GetDeletionTimestamp() != nil:
			err = errors.New("it is being deleted")
		case err == nil:
			object.SetLabels(given.GetLabels())
			if spec, found := given.Object["spec"]; found {
				object.Object["spec"] = spec
			}
			err = p.Update(ctx, object, client.DryRunAll)
		}
		if err != nil {
			return err
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, accepted)
	})
}
