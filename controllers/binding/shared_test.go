package binding

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestWhatHoldsANamespaceIsNamedWithoutAddresses(t *testing.T) {
	namespace := &corev1.Namespace{Status: corev1.NamespaceStatus{Conditions: []corev1.NamespaceCondition{
		{Type: corev1.NamespaceDeletionDiscoveryFailure, Status: corev1.ConditionFalse, Reason: "ResourcesDiscovered"},
		{Type: corev1.NamespaceDeletionContentFailure, Status: corev1.ConditionTrue, Reason: "ContentDeletionFailed", Message: "calling https://10.0.0.1"},
		{Type: corev1.NamespaceFinalizersRemaining, Status: corev1.ConditionTrue, Message: "example.org/held in 1 resource instances"},
	}}}
	if got, want := blockersOf(namespace), " (ContentDeletionFailed; example.org/held in 1 resource instances); if that lasts, ask the operators"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
