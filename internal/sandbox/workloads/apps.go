package workloads

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// These kinds get one verdict per generation, so a status that a test writes
// afterwards, to stage an unhealthy workload, stays until the spec changes.

func settleDeployment(d *appsv1.Deployment) bool {
	if d.Status.ObservedGeneration == d.Generation {
		return false
	}
	now := metav1.Now()
	condition := func(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
		return appsv1.DeploymentCondition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
	}
	replicas := ptr.Deref(d.Spec.Replicas, 1)
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: replicas, UpdatedReplicas: replicas}
	if message, failed := failure(&d.Spec.Template.Spec); failed {
		d.Status.UnavailableReplicas = replicas
		d.Status.Conditions = []appsv1.DeploymentCondition{
			condition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", message),
			condition(appsv1.DeploymentProgressing, corev1.ConditionFalse, "ProgressDeadlineExceeded", message),
			condition(conditionStalled, corev1.ConditionTrue, reasonBroken, message),
		}
		return true
	}
	d.Status.ReadyReplicas, d.Status.AvailableReplicas = replicas, replicas
	d.Status.Conditions = []appsv1.DeploymentCondition{
		condition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability."),
		condition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable", "Deployment has successfully progressed."),
	}
	return true
}

func settleStatefulSet(s *appsv1.StatefulSet) bool {
	if s.Status.ObservedGeneration == s.Generation {
		return false
	}
	replicas := ptr.Deref(s.Spec.Replicas, 1)
	revision := fmt.Sprintf("%s-%d", s.Name, s.Generation)
	s.Status = appsv1.StatefulSetStatus{
		ObservedGeneration: s.Generation,
		Replicas:           replicas,
		CurrentReplicas:    replicas,
		UpdatedReplicas:    replicas,
		CurrentRevision:    revision,
		UpdateRevision:     revision,
	}
	if message, failed := failure(&s.Spec.Template.Spec); failed {
		s.Status.Conditions = []appsv1.StatefulSetCondition{{
			Type: conditionStalled, Status: corev1.ConditionTrue, Reason: reasonBroken, Message: message, LastTransitionTime: metav1.Now(),
		}}
		return true
	}
	s.Status.ReadyReplicas, s.Status.AvailableReplicas = replicas, replicas
	return true
}

// settleDaemonSet acts as if the cluster had one node.
func settleDaemonSet(d *appsv1.DaemonSet) bool {
	if d.Status.ObservedGeneration == d.Generation {
		return false
	}
	d.Status = appsv1.DaemonSetStatus{
		ObservedGeneration:     d.Generation,
		DesiredNumberScheduled: 1,
		CurrentNumberScheduled: 1,
		UpdatedNumberScheduled: 1,
	}
	if message, failed := failure(&d.Spec.Template.Spec); failed {
		d.Status.NumberUnavailable = 1
		d.Status.Conditions = []appsv1.DaemonSetCondition{{
			Type: conditionStalled, Status: corev1.ConditionTrue, Reason: reasonBroken, Message: message, LastTransitionTime: metav1.Now(),
		}}
		return true
	}
	d.Status.NumberReady, d.Status.NumberAvailable = 1, 1
	return true
}

func settleReplicaSet(r *appsv1.ReplicaSet) bool {
	if r.Status.ObservedGeneration == r.Generation {
		return false
	}
	replicas := ptr.Deref(r.Spec.Replicas, 1)
	r.Status = appsv1.ReplicaSetStatus{ObservedGeneration: r.Generation, Replicas: replicas, FullyLabeledReplicas: replicas}
	if message, failed := failure(&r.Spec.Template.Spec); failed {
		r.Status.Conditions = []appsv1.ReplicaSetCondition{{
			Type: conditionStalled, Status: corev1.ConditionTrue, Reason: reasonBroken, Message: message, LastTransitionTime: metav1.Now(),
		}}
		return true
	}
	r.Status.ReadyReplicas, r.Status.AvailableReplicas = replicas, replicas
	return true
}
