package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/view/holders"
	"github.com/trellis-hub/trellis/internal/view/state"
	"github.com/trellis-hub/trellis/internal/view/why"
)

// shootPage is `trellis why` and `trellis access --list` for one shoot, with its events.
type shootPage struct {
	*why.Explanation
	Badge                  badge
	Kubernetes, Connection string
	IsReadOnly             bool
	Labels                 []string
	Filter                 filter

	Installed         []installed
	Missing, Unwanted []why.Absent
	// Served are the extensions, buckets and entries.
	Served section[concern]
	Access section[holders.Holder]
	Events section[event]
}

type installed struct {
	why.Installation
	// Anchor is the name of its column in the matrix.
	Anchor string
	// URL is empty for a service, which has no rollout.
	URL      string
	Selector string
	Badge    badge
	Notes    []why.Note
}

// section is a list that a page can do without.
type section[T any] struct {
	Items []T
	More  int
	// Unknown says why the list is missing or incomplete.
	Unknown string
}

func newSection[T any](items []T, err error) section[T] {
	s := section[T]{Items: items[:min(len(items), maxListed)], More: max(0, len(items)-maxListed)}
	if err != nil {
		s.Unknown = err.Error()
	}
	return s
}

func (p *shootPage) title() string { return shootName(p.Shoot) }

func (d *Dashboard) readShoot(ctx context.Context, r request) (*shootPage, error) {
	key := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	missing := notFound(fmt.Sprintf("There is no Shoot %q in namespace %q.", key.Name, key.Namespace))
	if len(validation.IsDNS1123Label(key.Namespace)) > 0 {
		return nil, missing
	}
	// Alone, so that a caller without rights is told of one.
	if err := r.platform.Get(ctx, key, &fleet.Shoot{}); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	found, err := offers.StateOf(ctx, r.platform, key)
	if err != nil {
		return nil, err
	}
	if found.Shoot == nil {
		return nil, missing
	}
	all, err := offers.All(ctx, r.platform)
	if err != nil {
		return nil, err
	}
	p := newShootPage(found, all)

	access, err := holders.List(ctx, r.platform, holders.Filter{Namespace: key.Namespace, Shoot: key.Name, Selector: labels.Everything()})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	slices.SortFunc(access, func(a, b holders.Holder) int {
		return cmp.Or(cmp.Compare(a.Who(), b.Who()), cmp.Compare(a.Object.Name, b.Object.Name))
	})
	p.Access = newSection(access, err)

	var events []event
	if err = r.platform.caller.mayList(ctx, corev1.Resource("events"), key.Namespace); err == nil {
		events, err = d.events.about(ctx, key.Namespace, subjectsOf(found, access))
	}
	p.Events = newSection(events, err)
	return p, nil
}

func newShootPage(found demand.State, all demand.Offers) *shootPage {
	shoot, explanation := found.Shoot, why.Explain(found, all)
	p := &shootPage{
		Explanation: explanation, Badge: badgeOfShoot(explanation.Verdict, shoot.DeletionTimestamp), Labels: labelTexts(shoot.Labels),
		Kubernetes: shoot.Status.KubernetesVersion, Connection: connectionOf(shoot.Spec.Connection), IsReadOnly: shoot.Spec.Mode == fleet.ModeReadOnly,
	}
	for _, installation := range explanation.Installations {
		verdict, notes := installation.Remarks()
		entry := installed{Installation: installation, Anchor: columnName(installation.Source), Badge: badgeOf(verdict).on(p.Badge), Notes: notes}
		if installation.Source.Kind == install.KindControllerRegistration {
			entry.URL = rolloutURL(installation.Source.Name)
			if offer := all.Get(installation.Source.Name); offer != nil {
				entry.Selector = state.SelectorText(offer.Registration.Spec.Deployment.ShootSelector)
				if entry.Badge.IsWell() && isBehind(found, installation.Name, offer) {
					entry.Badge = badgeOf(state.Verdict{State: state.Pending, Reason: state.ReasonNotUpdated})
				}
			}
		}
		p.Installed = append(p.Installed, entry)
	}
	for _, absent := range explanation.Absent {
		if absent.Wanted {
			p.Missing = append(p.Missing, absent)
		} else {
			p.Unwanted = append(p.Unwanted, absent)
		}
	}
	var served []concern
	for _, extension := range explanation.Extensions {
		verdict := state.Verdict{State: state.Ready}
		if !extension.Ready {
			verdict = state.Verdict{State: state.Progressing, Reason: extension.Reason, Message: extension.Message}
		}
		served = append(served, concern{Subject: "Extension " + extension.Type, Badge: badgeOf(verdict)})
	}
	for i := range found.Buckets {
		served = append(served, concern{Subject: "Bucket " + found.Buckets[i].Name, Badge: badgeOf(state.Of(&found.Buckets[i]))})
	}
	for i := range found.Entries {
		served = append(served, concern{Subject: "Entry " + found.Entries[i].Name, Badge: badgeOf(state.Of(&found.Entries[i]))})
	}
	slices.SortFunc(served, worstFirst)
	p.Served = newSection(served, nil)
	return p
}

// isBehind judges as the matrix does. A note of the installation says why.
func isBehind(found demand.State, name string, offer *demand.Offer) bool {
	i := slices.IndexFunc(found.Installations, func(in install.ControllerInstallation) bool { return in.Name == name })
	if offer.Deployment == nil {
		return false
	}
	_, behind := state.OfRelease(&found.Installations[i], offer.Registration, offer.Deployment.Status.RevisionRef)
	return behind
}

func connectionOf(connection fleet.Connection) string {
	switch {
	case connection.Spoke != nil:
		return "spoke"
	case connection.ClusterAPI != nil:
		return "Cluster API"
	case connection.ClusterProfile != nil:
		return "ClusterProfile"
	}
	return "direct"
}

// subjectsOf returns what to call each object whose events belong on a shoot's page.
func subjectsOf(found demand.State, access []holders.Holder) map[subject]string {
	subjects := map[subject]string{{"Shoot", found.Shoot.Name}: "the shoot"}
	for i := range found.Installations {
		subjects[subject{"ControllerInstallation", found.Installations[i].Name}] = found.Installations[i].Spec.Source.Name
	}
	for i := range found.Buckets {
		subjects[subject{"BackupBucket", found.Buckets[i].Name}] = "bucket " + found.Buckets[i].Name
	}
	for i := range found.Entries {
		subjects[subject{"BackupEntry", found.Entries[i].Name}] = "entry " + found.Entries[i].Name
	}
	for _, holder := range access {
		subjects[subject{"AccessRequest", holder.Object.Name}] = "access " + holder.Object.Name
	}
	return subjects
}
