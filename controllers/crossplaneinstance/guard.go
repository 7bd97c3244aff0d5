package crossplaneinstance

import (
	"context"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Managed resources are not watched. They are counted again at intervals that keep the shoot busy for a twentieth of the time at most.
const (
	shortestRecount = 2 * time.Second
	recountFactor   = 20
)

func (p *pass) removal() string { return p.instance.Annotations[services.AnnotationRemoval] }

// guard keeps a package while its kinds have objects. Deleting it would delete their CRDs, and so
// either destroy what they stand for, or leave finalizers that nothing removes.
type guard struct {
	defined map[*packages.Package][]schema.GroupResource
	// config may list those resources. It is nil until awaited is done.
	config  *rest.Config
	awaited reconciler.Outcome
}

func (p *pass) newGuard(ctx context.Context, leaving []*packages.Package) *guard {
	g := &guard{defined: map[*packages.Package][]schema.GroupResource{}}
	if p.removal() == services.RemovalForce {
		return g
	}
	groups, err := g.survey(ctx, p.shoot, leaving)
	if err != nil {
		g.defined, g.awaited = nil, reconciler.Failed(reasonShootError, err)
	} else if len(groups) > 0 {
		// This right is had only during a removal, and only for these packages' API groups.
		g.config, g.awaited = p.censuses.Open(ctx, p.target, p.censusAccess, clusteraccess.Rights{Permissions: []fleet.Permission{{Rules: []rbacv1.PolicyRule{
			{APIGroups: groups, Resources: []string{rbacv1.ResourceAll}, Verbs: []string{"list"}},
		}}}})
	}
	return g
}

func (g *guard) survey(ctx context.Context, shoot *session, leaving []*packages.Package) ([]string, error) {
	crds, err := packages.CRDs(ctx, shoot.metadata)
	if err != nil {
		return nil, err
	}
	groups := sets.New[string]()
	for _, kind := range packages.Kinds {
		all, err := shoot.packages.Revisions(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, pkg := range leaving {
			if pkg.Kind != string(kind) || !pkg.DeletionTimestamp.IsZero() {
				continue
			}
			own := slices.DeleteFunc(slices.Clone(all), func(revision *packages.Revision) bool { return revision.PackageName() != pkg.Name })
			g.defined[pkg] = packages.Defined(own, crds)
			for _, resource := range g.defined[pkg] {
				groups.Insert(resource.Group)
			}
		}
	}
	return sets.List(groups), nil
}

// allows proceeds only if every kind of the packages was counted just now, and has no objects.
func (g *guard) allows(ctx context.Context, subject string, leaving ...*packages.Package) reconciler.Outcome {
	var resources []schema.GroupResource
	for _, pkg := range leaving {
		resources = append(resources, g.defined[pkg]...)
	}
	unknown := func(what, cause string) reconciler.Outcome {
		log.FromContext(ctx).V(1).Info("Managed resources cannot be counted", "cause", cause)
		return reconciler.Waiting(xp.ReasonResourcesUnknown, "%s stays, because %s cannot be counted; the hub keeps trying, and the operators can overrule it", subject, what)
	}
	switch {
	case g.defined != nil && len(resources) == 0:
		return reconciler.Proceed()
	case g.awaited.IsSilent(), g.awaited.Reason == pershoot.ReasonWaitingForAccess:
		return reconciler.Waiting(xp.ReasonRemoving, "counting the managed resources before %s is removed", subject)
	case !g.awaited.IsDone():
		return unknown("its managed resources", g.awaited.Message)
	}
	started := time.Now()
	census, err := packages.Count(ctx, g.config, resources)
	recount := max(shortestRecount, recountFactor*time.Since(started))
	switch {
	case err != nil:
		return unknown("its managed resources", err.Error())
	case len(census.Found) > 0:
		return reconciler.Waiting(xp.ReasonResourcesExist, "%s stays while the cluster holds %s; delete them there, or ask the operators", subject, packages.Some(census.Found)).Within(recount)
	case len(census.Unknown) > 0:
		return unknown(packages.Some(census.Unknown), census.Err.Error()).Within(recount)
	}
	return reconciler.Proceed()
}
