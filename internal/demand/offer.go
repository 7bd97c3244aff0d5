package demand

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

const (
	maxNamespaceLength   = 63
	maxReleaseNameLength = 53
)

// Offer is a registration together with what it would install.
type Offer struct {
	Registration *install.ControllerRegistration
	// Deployment is nil if it does not exist.
	Deployment *install.ControllerDeployment
	// Revision is that of the deployment's last valid spec, or nil.
	Revision *install.DeploymentRevision
	// Release is that of the revision, else that which the deployment names, else empty.
	Release install.Release
	// Invalid says what is wrong with the selector.
	Invalid error
	// Cycle leads from the registration through dependsOn back to it, if anything does.
	Cycle []string

	selector labels.Selector
	// open means that shoots may get the release; settled, that they may also lose it.
	open, settled bool
}

// NewOffer combines a registration with its deployment and that one's revision, either of which may be nil.
func NewOffer(registration *install.ControllerRegistration, deployment *install.ControllerDeployment, revision *install.DeploymentRevision) *Offer {
	offer := &Offer{Registration: registration, Deployment: deployment, Revision: revision}
	offer.selector, offer.Invalid = Selector(registration)
	switch {
	case deployment == nil:
	case revision == nil:
		offer.Release = ReleaseOf(registration.Name, *deployment.Spec.Settings())
	default:
		offer.Release = ReleaseOf(registration.Name, revision.Spec.Helm.HelmSettings)
		usable := offer.Invalid == nil && deployment.DeletionTimestamp.IsZero()
		offer.settled = usable && deployment.Status.IsTrue(common.ConditionReady, deployment.Generation)
		offer.open = offer.settled || usable &&
			(deployment.Status.IsTrue(common.ConditionStalled, deployment.Generation) || common.HasFlag(deployment, common.AnnotationPaused))
	}
	return offer
}

// ReleaseOf returns the release that a registration makes from a deployment's settings.
func ReleaseOf(registration string, settings install.HelmSettings) install.Release {
	return install.Release{
		Namespace: cmp.Or(settings.Namespace, names.Fit(registration, maxNamespaceLength)),
		Name:      cmp.Or(settings.ReleaseName, names.Fit(registration, maxReleaseNameLength)),
	}
}

// Selector parses a registration's selector. If it is invalid, the result selects nothing.
func Selector(registration *install.ControllerRegistration) (labels.Selector, error) {
	if registration.Spec.Deployment.ShootSelector == nil {
		return labels.Everything(), nil
	}
	selector, err := metav1.LabelSelectorAsSelector(registration.Spec.Deployment.ShootSelector)
	if err != nil {
		return labels.Nothing(), fmt.Errorf("spec.deployment.shootSelector: %w", err)
	}
	return selector, nil
}

// Name is the registration's.
func (o *Offer) Name() string { return o.Registration.Name }

// IsOpen reports whether the offer has a revision that shoots may get now.
func (o *Offer) IsOpen() bool { return o.open }

// Source is how installations name the offer.
func (o *Offer) Source() install.Source {
	return install.Source{Kind: install.KindControllerRegistration, Name: o.Name()}
}

// Selects reports whether a shoot's labels and trust admit the registration.
func (o *Offer) Selects(shoot *fleet.Shoot) bool {
	return slices.Contains(o.Registration.Spec.Deployment.Trust, shoot.Spec.Trust) && o.selector.Matches(labels.Set(shoot.Labels))
}

// Covers is Selects, for a registration and a shoot that are both staying.
func (o *Offer) Covers(shoot *fleet.Shoot) bool {
	return !o.deleted() && shoot != nil && shoot.DeletionTimestamp.IsZero() && o.Selects(shoot)
}

// admits reports whether a shoot that lacks the release may get it now. While the deployment has a bad
// edit, that is only a shoot which has joined since: the selector may be part of the same bad edit.
func (o *Offer) admits(shoot *fleet.Shoot) bool {
	if !o.open {
		return false
	}
	stalled := o.Deployment.Status.Current(common.ConditionStalled, o.Deployment.Generation)
	return stalled == nil || stalled.Status != metav1.ConditionTrue || shoot.CreationTimestamp.After(stalled.LastTransitionTime.Time)
}

func (o *Offer) resource(pair install.Pair) (install.ServedResource, bool) {
	for _, resource := range o.Registration.Spec.Resources {
		if resource.Pair == pair {
			return resource, true
		}
	}
	return install.ServedResource{}, false
}

// extensionType is the first extension type that the registration serves, if any.
func (o *Offer) extensionType() string {
	for _, resource := range o.Registration.Spec.Resources {
		if resource.Kind == extensions.KindExtension {
			return resource.Type
		}
	}
	return ""
}

func (o *Offer) paused() bool { return common.HasFlag(o.Registration, common.AnnotationPaused) }

func (o *Offer) orphans() bool { return o.Registration.Spec.Removal.Policy == install.RemovalOrphan }

func (o *Offer) deleted() bool { return !o.Registration.DeletionTimestamp.IsZero() }

// Offers holds every registration.
type Offers struct {
	// sorted has the oldest first, which is who wins a conflict that has no incumbent.
	sorted []*Offer
	byName map[string]*Offer
}

// NewOffers takes the offers over, and finds their cycles.
func NewOffers(all ...*Offer) Offers {
	o := Offers{sorted: slices.Clone(all), byName: make(map[string]*Offer, len(all))}
	slices.SortFunc(o.sorted, func(a, b *Offer) int {
		return cmp.Or(a.Registration.CreationTimestamp.Compare(b.Registration.CreationTimestamp.Time), cmp.Compare(a.Name(), b.Name()))
	})
	for _, offer := range all {
		o.byName[offer.Name()] = offer
	}
	for _, offer := range all {
		offer.Cycle = pathBetween(offer.Name(), offer.Name(), func(name string) []common.Reference {
			if next := o.byName[name]; next != nil {
				return next.Registration.Spec.DependsOn
			}
			return nil
		})
	}
	return o
}

// Get returns nil if there is no such registration.
func (o Offers) Get(name string) *Offer { return o.byName[name] }

// All returns the oldest first.
func (o Offers) All() []*Offer { return slices.Clone(o.sorted) }

func (o Offers) sourceOf(installation *install.ControllerInstallation) *Offer {
	if installation.Spec.Source.Kind != install.KindControllerRegistration {
		return nil
	}
	return o.byName[installation.Spec.Source.Name]
}

// isFrozen reports whether an installation must stay as it is, because what its source wants is not known.
func (o Offers) isFrozen(installation *install.ControllerInstallation) bool {
	holder := o.sourceOf(installation)
	switch {
	case installation.Spec.Source.Kind != install.KindControllerRegistration:
		return true
	case holder == nil:
		// A restore may not have reached the registration yet. What never had a revision has nothing to lose.
		return installation.Spec.RevisionRef != nil
	}
	return holder.paused() || !holder.deleted() && !holder.settled
}

// pathBetween returns the shortest path of one step or more, with both ends, or nil.
func pathBetween(from, to string, next func(string) []common.Reference) []string {
	seen := map[string]bool{}
	for paths := [][]string{{from}}; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		for _, step := range next(path[len(path)-1]) {
			longer := append(slices.Clip(path), step.Name)
			if step.Name == to {
				return longer
			}
			if !seen[step.Name] {
				seen[step.Name] = true
				paths = append(paths, longer)
			}
		}
	}
	return nil
}
