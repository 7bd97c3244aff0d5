package clusterprofile

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestWhatAProfileKeepsWhileItsShootIsNotConnected(t *testing.T) {
	connected := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: "eu", Annotations: map[string]string{fleet.AnnotationClusterID: "one"}}}
	connected.Status.ClusterID, connected.Status.KubernetesVersion = "one", "v1.36.0"
	connected.Status.Conditions = []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionTrue, Reason: "Connected"}}
	publish := func(profile *inventory.ClusterProfile, shoot *fleet.Shoot, address *rest.Config) *inventory.ClusterProfile {
		profile = profile.DeepCopy()
		describe(profile, shoot)
		var err error
		if profile.Status, err = statusOf(profile, shoot, address); err != nil {
			t.Fatal(err)
		}
		return profile
	}
	before := publish(&inventory.ClusterProfile{}, connected, &rest.Config{Host: "https://one.invalid"})

	for _, row := range []struct {
		why    string
		change func(*fleet.Shoot)
		kept   bool
	}{
		{"the hub restarted", func(*fleet.Shoot) {}, true},
		{"a restore dropped the status", func(shoot *fleet.Shoot) { shoot.Status = fleet.ShootStatus{} }, true},
		{"a new Shoot took the name", func(shoot *fleet.Shoot) { shoot.Annotations, shoot.Status = nil, fleet.ShootStatus{} }, false},
		{"the Shoot moved to another cluster", func(shoot *fleet.Shoot) { shoot.Status.ClusterID = "two" }, false},
	} {
		shoot := connected.DeepCopy()
		row.change(shoot)
		after := publish(before, shoot, nil)
		if row.kept && !equality.Semantic.DeepEqual(before, after) {
			t.Errorf("%s, and the profile became %+v", row.why, after)
		}
		if !row.kept && (len(after.Status.AccessProviders) > 0 || after.Labels[inventory.LabelInventoryMemberIDKey] == "one") {
			t.Errorf("%s, and the profile still leads to the old cluster: %+v", row.why, after)
		}
	}
}
