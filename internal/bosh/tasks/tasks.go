package tasks

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const longestBackoff = 5 * time.Minute

// Goal is what a Deployment's object asks for.
type Goal struct {
	Action                          bosh.TaskAction
	Digest, ManifestDigest, Request string
	Uses                            []string
}

// Deploy returns the goal of a Deployment that has a manifest.
func Deploy(d *bosh.Deployment, n manifest.Namespace, built manifest.Manifest) Goal {
	parts := append([]string{built.Text}, built.Configs...)
	// A link's content is fixed at the consumer's deploy. The provider's manifest alone counts, so that two that import from each other settle.
	for _, name := range manifest.Providers(d) {
		parts = append(parts, RecordOf(n.Deployments[name]).DeployedManifestDigest)
	}
	goal := Goal{Action: bosh.ActionDeploy, Digest: names.Digest(parts...), ManifestDigest: names.Digest(built.Text), Uses: n.Uses(d)}
	if request := d.Annotations[bosh.AnnotationRedeploy]; request != "" {
		goal.Request = names.Digest(request)
	}
	return goal
}

// Delete returns the goal of a deleted one.
func Delete() Goal { return Goal{Action: bosh.ActionDelete} }

// IsFor reports whether a record's task was posted for a goal. Removing a request is no new one.
func IsFor(record bosh.Record, goal Goal) bool {
	return record.Action == goal.Action && record.Digest == goal.Digest && (goal.Request == "" || goal.Request == record.Request)
}

// RetryAt is when a task that may yet succeed is posted again.
func RetryAt(record bosh.Record) time.Time {
	return record.At.Add(min(2*time.Second<<min(max(record.Retries, 0), 10), longestBackoff))
}

// Begin returns the record to store before a task is posted. The context id must be new.
func Begin(last bosh.Record, goal Goal, contextID string, now time.Time) bosh.Record {
	next := bosh.Record{
		DeploymentName: last.DeploymentName, Serial: last.Serial + 1, Action: goal.Action, ContextID: contextID, At: metav1.NewTime(now.Truncate(time.Second)),
		Digest: goal.Digest, ManifestDigest: goal.ManifestDigest, DeployedManifestDigest: last.DeployedManifestDigest, Request: last.Request,
		Uses: slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.Uses, goal.Uses)))),
	}
	if goal.Request != "" {
		next.Request = goal.Request
	}
	if IsFor(last, goal) && last.Result == bosh.ResultRetry {
		next.Retries = last.Retries + 1
	}
	return next
}

// End returns the record of a task that has ended, or was never made.
func End(record bosh.Record, result bosh.TaskResult, message string, now time.Time) bosh.Record {
	record.Serial++
	record.Result, record.Error, record.At = result, reconciler.Shorten(message), metav1.NewTime(now.Truncate(time.Second))
	if result == bosh.ResultDone {
		record.DeployedManifestDigest = record.ManifestDigest
	}
	return record
}

// Judge says what a task's end means. A deletion has no spec to mend, so it is always tried again.
func Judge(action bosh.TaskAction, task director.Task, failure director.Failure) bosh.TaskResult {
	switch {
	case task.State == director.TaskDone:
		return bosh.ResultDone
	case action == bosh.ActionDelete, task.State == director.TaskTimeout, failure.IsLock(), failure.IsMissingArchive():
		return bosh.ResultRetry
	}
	return bosh.ResultFailed
}
