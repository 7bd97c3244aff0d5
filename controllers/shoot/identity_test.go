package shoot

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestFirstRegistered(t *testing.T) {
	shoot := func(namespace, name string, created int64, used string) fleet.Shoot {
		return fleet.Shoot{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, CreationTimestamp: metav1.Unix(created, 0)},
			Status:     fleet.ShootStatus{ClusterID: used},
		}
	}
	for _, row := range []struct {
		why       string
		accepting []fleet.Shoot
		want      string
	}{
		{"a cluster that nobody has is the newcomer's", nil, "n/new"},
		{"a Shoot that is unreachable keeps its cluster", []fleet.Shoot{shoot("n", "a", 1, "")}, "n/a"},
		{"an older Shoot cannot take it by annotation", []fleet.Shoot{shoot("n", "a", 1, "other"), shoot("n", "b", 2, "id")}, "n/b"},
		{"without status, as after a restore, age decides", []fleet.Shoot{shoot("n", "a", 2, ""), shoot("n", "b", 1, "")}, "n/b"},
		{"a tie ends the same way on every hub", []fleet.Shoot{shoot("n", "a", 1, ""), shoot("m", "c", 1, ""), shoot("m", "b", 1, "")}, "m/b"},
	} {
		if have := firstRegistered(row.accepting, "id", types.NamespacedName{Namespace: "n", Name: "new"}); have.String() != row.want {
			t.Errorf("%s: have %s, want %s", row.why, have, row.want)
		}
	}
}
