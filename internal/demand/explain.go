package demand

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Obstacles returns all that keeps the shoot from what it should have, those that need help first.
func (d *Decision) Obstacles() []*Obstacle {
	var lasting, fleeting []*Obstacle
	for _, pair := range d.Unserved {
		lasting = append(lasting, obstacle("Unserved", "no ControllerRegistration for this shoot serves %s as its primary", pair))
	}
	for _, want := range d.wantsInOrder() {
		switch {
		case want.Obstacle == nil:
		case want.Obstacle.Passing:
			fleeting = append(fleeting, want.Obstacle)
		default:
			lasting = append(lasting, want.Obstacle)
		}
	}
	return append(lasting, fleeting...)
}

// WhyNot says what keeps a registration from the shoot, or returns nil if nothing does. The shoot must exist.
func (d *Decision) WhyNot(offer *Offer) *Obstacle {
	if want := d.Wants[offer.Name()]; want != nil {
		return want.Obstacle
	}
	if !offer.Covers(d.state.Shoot) {
		return obstacle("NotSelected", "%s", d.whyNotCovered(offer))
	}
	var served []string
	for _, resource := range offer.Registration.Spec.Resources {
		if disables(d.state.Shoot, resource.Pair) {
			return obstacle("Disabled", "the shoot disables %s", resource.Pair)
		}
		served = append(served, resource.String())
	}
	if len(served) == 0 {
		return obstacle("NotDemanded", "its policy is OnDemand, it serves no resource, and nothing here depends on it")
	}
	return obstacle("NotDemanded", "the shoot has no need of %s", strings.Join(served, " or "))
}

func (d *Decision) whyNotCovered(offer *Offer) string {
	shoot := d.state.Shoot
	switch {
	case !shoot.DeletionTimestamp.IsZero():
		return "the Shoot is being deleted"
	case offer.deleted():
		return "the registration is being deleted"
	case offer.Invalid != nil:
		return offer.Invalid.Error()
	case !slices.Contains(offer.Registration.Spec.Deployment.Trust, shoot.Spec.Trust):
		return fmt.Sprintf("the shoot's trust is %s, which spec.deployment.trust does not list", shoot.Spec.Trust)
	}
	requirements, _ := offer.selector.Requirements()
	var unmet []string
	for _, requirement := range requirements {
		if requirement.Matches(labels.Set(shoot.Labels)) {
			continue
		}
		has := "no label " + requirement.Key()
		if value, labelled := shoot.Labels[requirement.Key()]; labelled {
			has = requirement.Key() + "=" + value
		}
		unmet = append(unmet, fmt.Sprintf("its selector asks for %s, and the shoot has %s", requirement.String(), has))
	}
	return strings.Join(unmet, "; ")
}

// Describe puts the reason for an installation into words.
func Describe(reason install.Reason) string {
	switch {
	case reason.Cause == install.CauseAlways:
		return "its policy is Always, and it selects the shoot"
	case reason.Cause == install.CauseDependency:
		return reason.Dependent + " depends on it"
	case reason.Resource == nil:
		return string(reason.Cause)
	case reason.Cause == install.CauseAutoEnabled:
		return fmt.Sprintf("%s is enabled automatically", reason.Resource)
	}
	asker := map[string]string{
		install.KindInfrastructure:  "the shoot's spec.provider",
		install.KindNetwork:         "the shoot's spec.networking",
		extensions.KindExtension:    "the shoot's spec.extensions",
		extensions.KindBackupBucket: "a BackupBucket",
		extensions.KindBackupEntry:  "a BackupEntry",
	}[reason.Resource.Kind]
	return fmt.Sprintf("%s asks for %s", asker, reason.Resource)
}
