package claim

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestClaimsMadeTogetherGetARequestEach(t *testing.T) {
	binding, now := &fleet.ShootBinding{Spec: fleet.ShootBindingSpec{Seat: &fleet.Seat{}}}, metav1.Now()
	long := strings.Repeat("a", 50)
	for _, row := range []struct{ why, namespace, one, other string }{
		{"a long namespace leaves no room for the name", long, "view", "edit"},
		{"long names differ only at the end", "team", long + "-view", long + "-edit"},
		{"a dot is written as a dash", "team", "ci.view", "ci-view"},
	} {
		requestOf := func(name string) string {
			claim := &fleet.AccessClaim{ObjectMeta: metav1.ObjectMeta{Namespace: row.namespace, Name: name, CreationTimestamp: now}}
			return newRequest(claim, binding, fleet.AccessRequestSpec{}).Name
		}
		if name := requestOf(row.one); name == requestOf(row.other) {
			t.Errorf("%s: both get the AccessRequest %s", row.why, name)
		}
	}
}
