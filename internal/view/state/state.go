// Package state reduces an object's conditions to the one word that commands show.
package state

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// State is how an object is doing. The values are part of the JSON of `trellis status`.
type State string

// The states.
const (
	// Pending means that the hub has not reported on the current spec.
	Pending     State = "Pending"
	Progressing State = "Progressing"
	Ready       State = "Ready"
	Failed      State = "Failed"
	Paused      State = "Paused"
	Deleting    State = "Deleting"
	// Held means that a removal waits for approval.
	Held State = "Held"
)

// Verdict is a State and, unless that is Ready, its cause.
type Verdict struct {
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Object is any kind that the hub reconciles.
type Object interface {
	metav1.Object
	CommonStatus() *common.Status
}

// Of judges an object by the conditions that describe its current generation.
func Of(object Object) Verdict {
	if common.HasFlag(object, common.AnnotationPaused) {
		return Verdict{State: Paused, Message: "remove the annotation " + common.AnnotationPaused + " to go on"}
	}
	return ofConditions(object)
}

func ofConditions(object Object) Verdict {
	status, generation := object.CommonStatus(), object.GetGeneration()
	ready := status.Current(common.ConditionReady, generation)
	switch {
	case object.GetDeletionTimestamp() != nil:
		return because(Deleting, ready)
	case status.IsTrue(common.ConditionStalled, generation):
		return because(Failed, status.Current(common.ConditionStalled, generation))
	case ready == nil:
		return Verdict{State: Pending}
	case ready.Status == metav1.ConditionTrue:
		return Verdict{State: Ready}
	}
	return because(Progressing, ready)
}

func because(s State, condition *metav1.Condition) Verdict {
	if condition == nil || condition.Type == common.ConditionReady && condition.Status == metav1.ConditionTrue {
		return Verdict{State: s}
	}
	return Verdict{State: s, Reason: condition.Reason, Message: condition.Message}
}

// Cause returns the message, or failing that the reason.
func (v Verdict) Cause() string {
	if v.Message == "" {
		return v.Reason
	}
	return v.Message
}

// String returns the state and its cause.
func (v Verdict) String() string {
	return strings.TrimSuffix(string(v.State)+": "+v.Cause(), ": ")
}
