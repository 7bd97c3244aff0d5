package workloads

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// settleJob finishes a Job in one write. The API server accepts a final
// condition only together with the interim one that announces it.
func settleJob(job *batchv1.Job) bool {
	if ptr.Deref(job.Spec.Suspend, false) || slices.ContainsFunc(job.Status.Conditions, isFinal) {
		return false
	}
	now := metav1.Now()
	add := func(kind batchv1.JobConditionType, reason, message string) {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{
			Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now,
		})
	}
	if job.Status.StartTime == nil {
		job.Status.StartTime = &now
	}
	job.Status.Active = 0

	if message, failed := failure(&job.Spec.Template.Spec); failed {
		job.Status.Failed++
		add(batchv1.JobFailureTarget, batchv1.JobReasonBackoffLimitExceeded, message)
		add(batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded, message)
		add(conditionStalled, reasonBroken, message)
		return true
	}

	job.Status.CompletionTime = &now
	job.Status.Succeeded = ptr.Deref(job.Spec.Completions, ptr.Deref(job.Spec.Parallelism, 1))
	if ptr.Deref(job.Spec.CompletionMode, batchv1.NonIndexedCompletion) == batchv1.IndexedCompletion {
		job.Status.CompletedIndexes = indexRange(job.Status.Succeeded)
	}
	const message = "Reached expected number of succeeded pods"
	add(batchv1.JobSuccessCriteriaMet, batchv1.JobReasonCompletionsReached, message)
	add(batchv1.JobComplete, batchv1.JobReasonCompletionsReached, message)
	return true
}

func isFinal(c batchv1.JobCondition) bool {
	return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
}

func indexRange(count int32) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "0"
	default:
		return fmt.Sprintf("0-%d", count-1)
	}
}
