package plan

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/revisions"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// proposal is the platform as it is, and as it would be.
type proposal struct {
	*controller
	present, proposed demand.Offers
	// edited holds the registrations that the Plan names, itself or through their deployment.
	edited       map[string]bool
	labels       map[types.NamespacedName]map[string]string
	shootTimeout time.Duration
	// reminders are gathered by survey.
	reminders []string
}

// resolved is a deployment with its revision, either of which may be nil.
type resolved struct {
	deployment *install.ControllerDeployment
	revision   *install.DeploymentRevision
}

func (c *controller) propose(ctx context.Context, asked *install.Plan) (*proposal, reconciler.Outcome) {
	p := &proposal{
		controller: c, edited: map[string]bool{}, labels: map[types.NamespacedName]map[string]string{},
		shootTimeout: time.Duration(asked.Spec.ShootTimeoutSeconds) * time.Second,
	}
	var err error
	if p.present, err = offers.All(ctx, c.Client); err != nil {
		return nil, reconciler.Failed("PlatformError", err)
	}
	for _, shoot := range asked.Spec.Shoots {
		key := types.NamespacedName{Namespace: shoot.Namespace, Name: shoot.Name}
		if err := c.Client.Get(ctx, key, &fleet.Shoot{}); apierrors.IsNotFound(err) {
			return nil, reconciler.Stalled("ShootNotFound", "there is no Shoot %s; a plan can only change the labels of one that is registered", key)
		}
		p.labels[key] = shoot.Labels
	}
	deployments := map[string]resolved{}
	for _, proposed := range asked.Spec.Deployments {
		admitted := &install.ControllerDeployment{}
		outcome := c.admit(ctx, "ControllerDeployment", proposed, admitted)
		if outcome.IsDone() {
			deployments[proposed.Name], outcome = c.resolve(ctx, proposed.Name, &admitted.Spec)
		}
		if !outcome.IsDone() {
			return nil, outcome
		}
	}
	return p, p.makeOffers(ctx, asked, deployments)
}

func (p *proposal) makeOffers(ctx context.Context, asked *install.Plan, deployments map[string]resolved) reconciler.Outcome {
	registrations := map[string]*install.ControllerRegistration{}
	for _, offer := range p.present.All() {
		registrations[offer.Name()] = offer.Registration
	}
	for _, proposed := range asked.Spec.Registrations {
		registration := &install.ControllerRegistration{}
		if outcome := p.admit(ctx, install.KindControllerRegistration, proposed, registration); !outcome.IsDone() {
			return outcome
		}
		registrations[proposed.Name], p.edited[proposed.Name] = registration, true
	}

	var all []*demand.Offer
	for _, name := range slices.Sorted(maps.Keys(registrations)) {
		registration := registrations[name]
		deploymentName := registration.Spec.Deployment.DeploymentRef.Name
		found, isProposed := deployments[deploymentName]
		switch {
		case isProposed:
			p.edited[name] = true
		case p.edited[name]:
			var outcome reconciler.Outcome
			if found, outcome = p.resolve(ctx, deploymentName, nil); !outcome.IsDone() {
				return outcome
			}
		default:
			// Offers are taken over by the set that they are in, so this is a new one.
			present := p.present.Get(name)
			all = append(all, demand.NewOffer(registration, present.Deployment, present.Revision))
			continue
		}
		// A plan shows what follows once the pause ends, and says that there is one.
		registration = registration.DeepCopy()
		delete(registration.Annotations, common.AnnotationPaused)
		offer := demand.NewOffer(registration, found.deployment, found.revision)
		if offer.Invalid != nil {
			return reconciler.Stalled("InvalidSelector", "ControllerRegistration %s: %v", name, offer.Invalid)
		}
		if _, err := rollout.NewPolicy(registration.Spec.Rollout); err != nil {
			return reconciler.Stalled("InvalidRollout", "ControllerRegistration %s: %v", name, err)
		}
		all = append(all, offer)
	}
	p.proposed = demand.NewOffers(all...)
	return reconciler.Proceed()
}

// resolve returns a deployment as its controller would leave it. Without a spec, it is the one that exists.
func (c *controller) resolve(ctx context.Context, name string, spec *install.ControllerDeploymentSpec) (resolved, reconciler.Outcome) {
	deployment := &install.ControllerDeployment{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch err := c.Live.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); {
	case apierrors.IsNotFound(err) && spec == nil:
		return resolved{}, reconciler.Stalled("DeploymentNotFound", "there is no ControllerDeployment %s; add it to the plan", name)
	case client.IgnoreNotFound(err) != nil:
		return resolved{}, reconciler.Failed("PlatformError", err)
	case spec != nil:
		deployment.Spec = *spec
	}
	builder := revisions.Builder{Client: c.Client, Live: c.Live, Charts: c.Charts, Referenced: c.Referenced}
	revision, outcome := builder.Build(ctx, deployment)
	if !outcome.IsDone() {
		outcome.Message = "ControllerDeployment " + name + ": " + outcome.Message
		return resolved{}, outcome
	}
	deployment.Status.Conditions = nil
	reconciler.Report(deployment, common.ConditionReady, outcome)
	return resolved{deployment: deployment, revision: revision}, outcome
}
