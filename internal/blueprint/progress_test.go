package blueprint_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/blueprint"
)

func TestPending(t *testing.T) {
	plane := func(status string) func(*blueprint.Live) {
		return func(l *blueprint.Live) {
			object := &unstructured.Unstructured{}
			manifest := "{apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: Plane, metadata: {name: p, generation: 2}, spec: {replicas: 3, version: v2}, status: {" + status + "}}"
			if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
				t.Fatal(err)
			}
			l.Objects = append(l.Objects, object)
		}
	}
	for _, row := range []struct {
		why  string
		edit func(*blueprint.Live)
		want string
	}{
		{"v1beta1 counts under another name", plane("replicas: 3, readyReplicas: 3, updatedReplicas: 3, version: v2"), ""},
		{"the counts are of the generation before", plane("observedGeneration: 1, replicas: 3, readyReplicas: 3"), "Plane p has changed, and its controller has not seen that"},
		{"a surge", plane("replicas: 4, readyReplicas: 3, upToDateReplicas: 3"), "Plane p wants 3 machines and has 4, of which 3 are ready and 3 up to date"},
		{"the counts alone would not say what to mend", func(l *blueprint.Live) {
			plane("replicas: 3")(l)
			l.Cluster.Status.Conditions = []metav1.Condition{{Type: "WorkerMachinesReady", Status: "False", Message: "no bootstrap data"}, {Type: "ControlPlaneMachinesReady", Status: "False", Message: "no\n  host"}}
		}, "Plane p wants 3 machines and has 3, of which 0 are ready and 3 up to date; ControlPlaneMachinesReady: no host"},
		{"the counts lag behind a new version", plane("replicas: 3, readyReplicas: 3, version: v1"), "Plane p wants v2 and runs v1"},
		{"they lag behind a new template too", func(l *blueprint.Live) {
			deployment := clusterv1.MachineDeployment{ObjectMeta: metav1.ObjectMeta{Name: "d", UID: "d"}}
			set := clusterv1.MachineSet{ObjectMeta: metav1.ObjectMeta{Name: "s", OwnerReferences: []metav1.OwnerReference{{UID: "d", Controller: new(true)}}}}
			deployment.Spec.Template.Spec.InfrastructureRef.Name, set.Status.Replicas = "new", new(int32(1))
			l.Deployments, l.Sets = append(l.Deployments, deployment), append(l.Sets, set)
		}, "MachineDeployment d still has the machines of MachineSet s"},
		{"a topology may not have reached its objects", func(l *blueprint.Live) { l.Cluster.Spec.Topology.Version = "v2" }, "the Cluster is not TopologyReconciled: Cluster API has not reported on it"},
		{"but the Cluster sums them up", func(l *blueprint.Live) {
			l.Cluster.Status.Conditions = append(l.Cluster.Status.Conditions, metav1.Condition{Type: "RollingOut", Status: "True", Message: "* a\n  * b"})
		}, "the Cluster is RollingOut: * a * b"},
	} {
		live := blueprint.Live{Cluster: &clusterv1.Cluster{Status: clusterv1.ClusterStatus{Conditions: []metav1.Condition{{Type: "Available", Status: "True"}}}}}
		if row.edit(&live); live.Pending() != row.want {
			t.Errorf("%s: got %q", row.why, live.Pending())
		}
	}
}
