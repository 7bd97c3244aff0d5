package reconciler

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

const maxMessageBytes = 1000

// SetCondition sets a condition for the object's current generation.
func SetCondition(object Object, conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&object.CommonStatus().Conditions, metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             reason,
		Message:            Shorten(message),
		ObservedGeneration: object.GetGeneration(),
	})
}

// Report sets a condition that is true if the outcome is done.
func Report(object Object, conditionType string, outcome Outcome) {
	SetCondition(object, conditionType, statusOf(outcome.IsDone()), outcome.Reason, outcome.Message)
}

// Shorten bounds a message. It cuts the middle, since a wrapped error ends with its cause.
func Shorten(message string) string {
	if len(message) > maxMessageBytes {
		const half = (maxMessageBytes - len(" … ")) / 2
		message = message[:half] + " … " + message[len(message)-half:]
	}
	return strings.ToValidUTF8(message, "")
}

// Current returns a condition of an object if it describes the current spec, else nil.
func Current(object Object, conditionType string) *metav1.Condition {
	return object.CommonStatus().Current(conditionType, object.GetGeneration())
}

// IsTrue reports whether a condition holds for the current spec.
func IsTrue(object Object, conditionType string) bool {
	return object.CommonStatus().IsTrue(conditionType, object.GetGeneration())
}

// summarize writes the conditions that kstatus reads.
func summarize(object Object, outcome Outcome) {
	object.CommonStatus().ObservedGeneration = object.GetGeneration()
	Report(object, common.ConditionReady, outcome)
	abnormal := func(conditionType string, holds bool) {
		message := ""
		if holds {
			message = outcome.Message
		}
		SetCondition(object, conditionType, statusOf(holds), outcome.Reason, message)
	}
	abnormal(common.ConditionReconciling, outcome.state == waiting || outcome.state == failed)
	abnormal(common.ConditionStalled, outcome.state == stalled)
}

func statusOf(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}
