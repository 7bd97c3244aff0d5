package plan

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

type edit func(*install.ControllerRegistrationSpec)

func offerOf(name, release string, edits ...edit) *demand.Offer {
	registration := &install.ControllerRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}}
	registration.Spec.Deployment = install.RegistrationDeployment{Policy: install.PolicyAlways, Trust: []fleet.Trust{fleet.TrustOperator}}
	for _, apply := range edits {
		apply(&registration.Spec)
	}
	deployment, revision := &install.ControllerDeployment{}, &install.DeploymentRevision{}
	revision.Spec.Helm.Namespace, revision.Spec.Helm.ReleaseName = "ns", release
	reconciler.Report(deployment, common.ConditionReady, reconciler.Proceed())
	return demand.NewOffer(registration, deployment, revision)
}

func TestSimulate(t *testing.T) {
	onDemand := func(spec *install.ControllerRegistrationSpec) { spec.Deployment.Policy = install.PolicyOnDemand }
	needsBase := func(spec *install.ControllerRegistrationSpec) { spec.DependsOn = []common.Reference{{Name: "base"}} }
	orphaning := func(spec *install.ControllerRegistrationSpec) { spec.Removal.Policy = install.RemovalOrphan }
	elsewhere := func(spec *install.ControllerRegistrationSpec) {
		spec.Deployment.ShootSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"no": "match"}}
	}
	type offers = []*demand.Offer
	for why, test := range map[string]struct {
		present, proposed offers
		want              []string
	}{
		"a dependent follows its dependency": {nil, offers{offerOf("base", "base", onDemand), offerOf("top", "top", needsBase)}, []string{"base ns/base comes", "top ns/top comes"}},
		"a missing dependency blocks":        {nil, offers{offerOf("top", "top", needsBase)}, []string{"top ns/top DependencyMissing"}},
		"a dependency goes after the approved removal of its dependent": {
			offers{offerOf("base", "base", onDemand), offerOf("top", "top", needsBase)},
			offers{offerOf("base", "base", onDemand), offerOf("top", "top", needsBase, elsewhere)},
			[]string{"base ns/base goes", "top ns/top held"},
		},
		"a new release name holds the old": {offers{offerOf("a", "old")}, offers{offerOf("a", "new")}, []string{"a ns/new comes", "a ns/old held"}},
		"a handover removes nothing":       {offers{offerOf("a", "x")}, offers{offerOf("a", "x", elsewhere), offerOf("b", "x")}, []string{"b ns/x stays"}},
		"the incumbent keeps its release":  {offers{offerOf("b", "x")}, offers{offerOf("a", "x"), offerOf("b", "x")}, []string{"a ns/x Conflict", "b ns/x stays"}},
		"an orphan needs no approval":      {offers{offerOf("a", "x")}, offers{offerOf("a", "x", elsewhere, orphaning)}, []string{"a ns/x orphaned"}},
	} {
		t.Run(why, func(t *testing.T) {
			state := demand.State{Now: time.Unix(1, 0), Shoot: &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: "shoot"}, Spec: fleet.ShootSpec{Trust: fleet.TrustOperator}}}
			for _, fate := range Simulate(state, demand.NewOffers(test.present...)) {
				fate.After.Spec.RevisionRef = &common.Reference{Name: "revision"}
				state.Installations = append(state.Installations, *fate.After)
			}
			var got []string
			for _, fate := range Simulate(state, demand.NewOffers(test.proposed...)) {
				got = append(got, fate.Registration()+" "+fate.Release().String()+" "+endOf(fate))
			}
			slices.Sort(got)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("the fates differ (-want +got):\n%s", diff)
			}
		})
	}
}

func endOf(fate *Fate) string {
	switch {
	case fate.Obstacle != nil:
		return fate.Obstacle.Reason
	case fate.Before == nil:
		return "comes"
	case fate.After != nil:
		return "stays"
	case fate.Orphaned:
		return "orphaned"
	case fate.Held != nil:
		return "held"
	}
	return "goes"
}
