package extension

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func TestStepFor(t *testing.T) {
	pair := install.Pair{Kind: extensions.KindExtension, Type: "dns"}
	serving := func(primary bool, reasons ...install.Reason) []install.ControllerInstallation {
		return []install.ControllerInstallation{{Spec: install.ControllerInstallationSpec{Serves: []install.Duty{{Pair: pair, Primary: primary}}, Reasons: reasons}}}
	}
	demanded, automatic := install.Reason{Cause: install.CauseDemanded, Resource: &pair}, install.Reason{Cause: install.CauseAutoEnabled, Resource: &pair}
	named, disabled := []fleet.Extension{{Type: "dns"}}, []fleet.Extension{{Type: "dns", Disabled: true}}
	deleted := serving(true, demanded)
	deleted[0].DeletionTimestamp = new(metav1.Now())

	for _, row := range []struct {
		why           string
		extensions    []fleet.Extension
		installations []install.ControllerInstallation
		terminating   bool
		want          step
	}{
		{why: "named and served", extensions: named, installations: serving(true, demanded), want: deliver},
		{why: "an automatic one is known only from the reasons", installations: serving(true, automatic), want: deliver},
		{why: "nothing is made without a controller", extensions: named, want: update},
		{why: "nor for one that only looks on", extensions: named, installations: serving(false, demanded), want: update},
		{why: "nor for one that is retiring, which a new object would hold", extensions: named, installations: serving(true), want: update},
		{why: "nor for one that is being deleted", extensions: named, installations: deleted, want: update},
		{why: "an outdated reason must not strip the object of its spec", installations: serving(true, demanded), want: await},
		{why: "disabled wins before demand has caught up", extensions: disabled, installations: serving(true, automatic), want: withdraw},
		{why: "its controller has lost its reasons", installations: serving(true), want: withdraw},
		{why: "a controller that is always there is no wish for an object", installations: serving(true, install.Reason{Cause: install.CauseAlways}), want: withdraw},
		{why: "a terminating shoot wants nothing", extensions: named, installations: serving(true, demanded), terminating: true, want: withdraw},
		{why: "a missing installation, as in a restore, says nothing", want: leave},
	} {
		t.Run(row.why, func(t *testing.T) {
			shoot := &fleet.Shoot{Spec: fleet.ShootSpec{Extensions: row.extensions}}
			if row.terminating {
				shoot.DeletionTimestamp = new(metav1.Now())
			}
			if got := stepFor("dns", shoot, row.installations); got != row.want {
				t.Errorf("got step %d, want %d", got, row.want)
			}
		})
	}
}

func TestTypesOf(t *testing.T) {
	shoot := &fleet.Shoot{
		Spec:   fleet.ShootSpec{Extensions: []fleet.Extension{{Type: "named"}, {Type: "served"}}},
		Status: fleet.ShootStatus{Extensions: []fleet.ExtensionStatus{{Type: "reported"}}},
	}
	installations := []install.ControllerInstallation{{Spec: install.ControllerInstallationSpec{Serves: []install.Duty{
		{Pair: install.Pair{Kind: extensions.KindExtension, Type: "served"}},
		{Pair: install.Pair{Kind: extensions.KindExtension, Type: "automatic"}},
		{Pair: install.Pair{Kind: extensions.KindBackupBucket, Type: "s3"}},
	}}}}
	if got, want := typesOf(shoot, installations), []string{"automatic", "named", "reported", "served"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
