package importer

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// known is what the platform has already.
type known struct {
	// shoots are those of all namespaces, since that is where a registration selects.
	shoots []fleet.Shoot
	// taken are the names of registrations and deployments.
	taken sets.Set[string]
	// managed holds, for each shoot, the releases that have an installation, with the name of its source.
	managed map[string]map[install.Release]string
}

func readPlatform(ctx context.Context, c client.Reader) (known, error) {
	var (
		shoots        fleet.ShootList
		registrations install.ControllerRegistrationList
		deployments   install.ControllerDeploymentList
		installations install.ControllerInstallationList
	)
	for _, list := range []client.ObjectList{&shoots, &registrations, &deployments, &installations} {
		if err := c.List(ctx, list); err != nil {
			return known{}, err
		}
	}
	k := known{shoots: shoots.Items, taken: sets.New[string](), managed: map[string]map[install.Release]string{}}
	for i := range registrations.Items {
		k.taken.Insert(registrations.Items[i].Name, registrations.Items[i].Spec.Deployment.DeploymentRef.Name)
	}
	for i := range deployments.Items {
		k.taken.Insert(deployments.Items[i].Name)
	}
	for i := range installations.Items {
		spec := &installations.Items[i].Spec
		shoot := installations.Items[i].Namespace + "/" + spec.ShootRef.Name
		if k.managed[shoot] == nil {
			k.managed[shoot] = map[install.Release]string{}
		}
		k.managed[shoot][spec.Release] = spec.Source.Name
	}
	return k, nil
}

func choose(shoots []fleet.Shoot, namespace string, options Options) (chosen []*fleet.Shoot, _ error) {
	missing := sets.New(options.Shoots...)
	for i := range shoots {
		shoot := &shoots[i]
		wanted := slices.Contains(options.Shoots, shoot.Name) || len(options.Shoots) == 0 && options.Selector.Matches(labels.Set(shoot.Labels))
		if wanted && shoot.DeletionTimestamp.IsZero() && (options.AllNamespaces || shoot.Namespace == namespace) {
			chosen = append(chosen, shoot)
			missing.Delete(shoot.Name)
		}
	}
	where := "namespace " + namespace
	if options.AllNamespaces {
		where = "any namespace"
	}
	switch {
	case missing.Len() > 0:
		return nil, fmt.Errorf("there is no Shoot %q in %s: `trellis status -A` lists all shoots", sets.List(missing)[0], where)
	case len(chosen) == 0:
		return nil, fmt.Errorf("no Shoot in %s is selected: `trellis status -A` lists all shoots", where)
	}
	return chosen, nil
}
