package demand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/trellis-hub/trellis/api/common"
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
	// Release is known if Revision is.
	Release install.Release
	// Invalid says what is wrong with the registration itself.
	Invalid error

	selector labels.Selector
	// open means that shoots may get the release; settled, that they may also lose it.
	open, settled bool
}

// Offers holds every registration, by name.
type Offers map[string]*Offer

// NewOffer combines a registration with its deployment and that one's revision, either of which may be nil.
func NewOffer(registration *install.ControllerRegistration, deployment *install.ControllerDeployment, revision *install.DeploymentRevision) *Offer {
	offer := &Offer{Registration: registration, Deployment: deployment, Revision: revision}
	if offer.selector, offer.Invalid = Selector(registration); offer.Invalid != nil || deployment == nil || revision == nil {
		return offer
	}
	offer.Release = ReleaseOf(registration.Name, revision.Spec.Helm.HelmSettings)
	if deployment.DeletionTimestamp.IsZero() {
		offer.settled = deployment.Status.IsTrue(common.ConditionReady, deployment.Generation)
		offer.open = offer.settled || deployment.Status.IsTrue(common.ConditionStalled, deployment.Generation) ||
			common.HasFlag(deployment, common.AnnotationPaused)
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

// Wants reports whether the offer asks for its release on a shoot.
func (o *Offer) Wants(shoot *fleet.Shoot) bool {
	return o.open && !o.paused() && o.Registration.DeletionTimestamp.IsZero() &&
		shoot != nil && shoot.DeletionTimestamp.IsZero() &&
		slices.Contains(o.Registration.Spec.Deployment.Trust, shoot.Spec.Trust) &&
		o.selector.Matches(labels.Set(shoot.Labels))
}

// admits reports whether a shoot that lacks the release may get it now. While the deployment has a bad
// edit, that is only a shoot which has joined since: the selector may be part of the same bad edit.
func (o *Offer) admits(shoot *fleet.Shoot) bool {
	stalled := o.Deployment.Status.Current(common.ConditionStalled, o.Deployment.Generation)
	return stalled == nil || stalled.Status != metav1.ConditionTrue || shoot.CreationTimestamp.After(stalled.LastTransitionTime.Time)
}

// ExtensionType is the first extension type that the registration serves, if any.
func (o *Offer) ExtensionType() string {
	for _, resource := range o.Registration.Spec.Resources {
		if resource.Kind == install.KindExtension {
			return resource.Type
		}
	}
	return ""
}

func (o *Offer) paused() bool { return common.HasFlag(o.Registration, common.AnnotationPaused) }

// Source is how installations name the offer.
func (o *Offer) Source() install.Source {
	return install.Source{Kind: install.KindControllerRegistration, Name: o.Registration.Name}
}

func (o Offers) sourceOf(installation *install.ControllerInstallation) *Offer {
	if installation.Spec.Source.Kind != install.KindControllerRegistration {
		return nil
	}
	return o[installation.Spec.Source.Name]
}

func (o Offers) oldestFirst() []*Offer {
	return slices.SortedFunc(maps.Values(o), func(a, b *Offer) int {
		return cmp.Or(a.Registration.CreationTimestamp.Compare(b.Registration.CreationTimestamp.Time), cmp.Compare(a.Registration.Name, b.Registration.Name))
	})
}

// String says what the conflict is and how to end it.
func (c Conflict) String() string {
	return fmt.Sprintf("ControllerRegistration %s wants release %s, which %s %s has; change a selector or a releaseName", c.Registration, c.Release, c.Holder.Kind, c.Holder.Name)
}

// IsOpen reports whether the offer has a revision that shoots may get now.
func (o *Offer) IsOpen() bool { return o.open }
