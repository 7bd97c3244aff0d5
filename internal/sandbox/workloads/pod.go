package workloads

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// settlePod runs a Pod that would be restarted, and finishes one that would
// not, which is what Helm waits for in a hook or a test.
func settlePod(pod *corev1.Pod) bool {
	if podSettled(pod) {
		return false
	}
	now := metav1.Now()
	message, failed := failure(&pod.Spec)
	finished := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}}
	initState, state := finished, finished
	ready := corev1.ConditionFalse

	switch {
	case failed:
		pod.Status.Phase = corev1.PodPending
		if pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
			pod.Status.Phase = corev1.PodFailed
		}
		state = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reasonBroken, Message: message}}
		initState = state
	case pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		pod.Status.Phase = corev1.PodRunning
		state = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
		ready = corev1.ConditionTrue
	default:
		pod.Status.Phase = corev1.PodSucceeded
	}

	pod.Status.ObservedGeneration = pod.Generation
	pod.Status.Message = message
	pod.Status.InitContainerStatuses = containerStatuses(pod.Spec.InitContainers, initState)
	pod.Status.ContainerStatuses = containerStatuses(pod.Spec.Containers, state)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: now}}
	if failed {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: conditionStalled, Status: corev1.ConditionTrue, Reason: reasonBroken, Message: message, LastTransitionTime: now,
		})
	}
	return true
}

func podSettled(pod *corev1.Pod) bool {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return true
	}
	if pod.Status.ObservedGeneration != 0 {
		return pod.Status.ObservedGeneration == pod.Generation
	}
	// API servers before 1.34 drop a Pod's observedGeneration.
	sameImage := func(c corev1.Container, s corev1.ContainerStatus) bool { return c.Image == s.Image }
	return slices.EqualFunc(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, sameImage) &&
		slices.EqualFunc(pod.Spec.Containers, pod.Status.ContainerStatuses, sameImage)
}

func containerStatuses(containers []corev1.Container, state corev1.ContainerState) []corev1.ContainerStatus {
	statuses := make([]corev1.ContainerStatus, len(containers))
	for i, c := range containers {
		statuses[i] = corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: state, Ready: state.Running != nil}
	}
	return statuses
}
