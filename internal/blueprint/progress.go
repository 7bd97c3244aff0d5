package blueprint

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Live is what the platform has of one cluster.
type Live struct {
	Cluster *clusterv1.Cluster
	// Objects are those of the template, and those that its topology has made.
	Objects     []*unstructured.Unstructured
	Deployments []clusterv1.MachineDeployment
	Sets        []clusterv1.MachineSet
}

// Pending says what Cluster API has yet to do and what holds it up, and is empty if the cluster runs as its objects say.
func (l Live) Pending() string {
	pending := l.undone()
	if pending == "" {
		return ""
	}
	for _, name := range causes {
		if c := meta.FindStatusCondition(l.Cluster.Status.Conditions, name); c != nil && c.Status == metav1.ConditionFalse && c.Message != "" {
			if cause := oneLine(c.Message); !strings.Contains(pending, cause) {
				return pending + "; " + name + ": " + cause
			}
			break
		}
	}
	return pending
}

// causes are the Cluster's conditions that pass a provider's message on. Each waits for those before it.
var causes = []string{clusterv1.ClusterInfrastructureReadyCondition, clusterv1.ClusterControlPlaneMachinesReadyCondition, clusterv1.ClusterWorkerMachinesReadyCondition}

// undone cannot go by the Cluster's own summary alone: just after an edit it still describes what was before.
func (l Live) undone() string {
	for _, object := range l.Objects {
		if pending := pendingMachines(object); pending != "" {
			return fmt.Sprintf("%s %s %s", object.GetKind(), object.GetName(), pending)
		}
	}
	for _, deployment := range l.Deployments {
		for _, set := range l.Sets {
			if metav1.IsControlledBy(&set, &deployment) && ptr.Deref(set.Status.Replicas, 0) > 0 && !runsTheSame(set.Spec.Template.Spec, deployment.Spec.Template.Spec) {
				return fmt.Sprintf("MachineDeployment %s still has the machines of MachineSet %s", deployment.Name, set.Name)
			}
		}
	}
	wanted := []string{clusterv1.ClusterAvailableCondition}
	if l.Cluster.Spec.Topology.IsDefined() {
		wanted = append(wanted, clusterv1.ClusterTopologyReconciledCondition)
	}
	for _, name := range wanted {
		if c := cmp.Or(meta.FindStatusCondition(l.Cluster.Status.Conditions, name), &metav1.Condition{}); c.Status != metav1.ConditionTrue || c.ObservedGeneration != l.Cluster.Generation {
			return fmt.Sprintf("the Cluster is not %s: %s", name, cmp.Or(oneLine(c.Message), "Cluster API has not reported on it"))
		}
	}
	for _, name := range []string{clusterv1.ClusterRollingOutCondition, clusterv1.ClusterScalingUpCondition, clusterv1.ClusterScalingDownCondition} {
		if c := meta.FindStatusCondition(l.Cluster.Status.Conditions, name); c != nil && c.Status == metav1.ConditionTrue {
			return fmt.Sprintf("the Cluster is %s: %s", name, oneLine(c.Message))
		}
	}
	return ""
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func runsTheSame(a, b clusterv1.MachineSpec) bool {
	return a.Version == b.Version && a.InfrastructureRef == b.InfrastructureRef && a.Bootstrap.ConfigRef == b.Bootstrap.ConfigRef
}

// scalable has the fields that Cluster API's contracts give to control planes and groups of workers, in either version.
type scalable struct {
	Spec struct {
		Replicas *int32 `json:"replicas"`
		Version  string `json:"version"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration *int64 `json:"observedGeneration"`
		Version            string `json:"version"`
		Replicas           int32  `json:"replicas"`
		Ready              int32  `json:"readyReplicas"`
		UpToDate           *int32 `json:"upToDateReplicas"`
		Updated            *int32 `json:"updatedReplicas"`
	} `json:"status"`
}

func pendingMachines(object *unstructured.Unstructured) string {
	var s scalable
	group := object.GroupVersionKind().Group
	if group != ClusterKind.Group && group != "controlplane."+ClusterKind.Group ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &s) != nil || s.Spec.Replicas == nil {
		return ""
	}
	want, status := *s.Spec.Replicas, s.Status
	switch current := *cmp.Or(status.UpToDate, status.Updated, &status.Replicas); {
	case ptr.Deref(status.ObservedGeneration, object.GetGeneration()) != object.GetGeneration():
		return "has changed, and its controller has not seen that"
	case status.Replicas != want || status.Ready != want || current != want:
		return fmt.Sprintf("wants %d machines and has %d, of which %d are ready and %d up to date", want, status.Replicas, status.Ready, current)
	case s.Spec.Version != "" && status.Version != "" && s.Spec.Version != status.Version:
		return fmt.Sprintf("wants %s and runs %s", s.Spec.Version, status.Version)
	}
	return ""
}
