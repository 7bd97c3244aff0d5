package boshtenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/tasks"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	maxInstances = 1000
	maxAddresses = 8
)

// store fails if the object has changed since it was read, so a stale cache or a second hub cannot post beside it.
func (p *pass) store(ctx context.Context, record bosh.Record) error {
	encoded, err := json.Marshal(record)
	if err == nil {
		err = reconciler.Annotate(ctx, p.Client, p.object, bosh.AnnotationRecord, string(encoded))
	}
	if err == nil {
		p.record, p.object.Status.Record = record, &record
	}
	return err
}

// post records a task's context id, and only then sends it.
func (p *pass) post(ctx context.Context, goal tasks.Goal, send func(contextID string) (int64, error)) reconciler.Outcome {
	others, err := p.team.ActiveTasks(ctx, p.record.DeploymentName)
	if err != nil {
		return failure(ctx, err)
	}
	if len(others) > 0 {
		return p.polling(reconciler.Waiting("Locked", "it waits for task %d, %s", others[0].ID, others[0].Description))
	}
	if err := p.store(ctx, tasks.Begin(p.record, goal, "trellis-"+rand.Text(), time.Now())); err != nil {
		return tenancy.Hide(ctx, err)
	}
	id, err := send(p.record.ContextID)
	if err == nil {
		return p.report(director.Task{ID: id, State: director.TaskQueued}, director.Progress{})
	}
	if errors.Is(err, director.ErrUncertain) {
		return p.polling(failure(ctx, err))
	}
	result, outcome := bosh.ResultRetry, failure(ctx, err)
	if errors.Is(err, director.ErrInvalid) {
		result, outcome = bosh.ResultFailed, reconciler.Failed("DeployFailed", err)
	}
	if err := p.store(ctx, tasks.End(p.record, result, outcome.Message, time.Now())); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return outcome
}

// follow looks at the open task once. It is done when that has ended, or was never made. A failed request ends nothing.
func (p *pass) follow(ctx context.Context) reconciler.Outcome {
	found, err := p.team.TasksByContext(ctx, p.record.ContextID)
	if err != nil {
		return p.polling(failure(ctx, err))
	}
	i := slices.IndexFunc(found, func(t director.Task) bool { return t.Deployment == p.record.DeploymentName })
	if i < 0 {
		if time.Since(p.record.At.Time).Abs() <= directors.Grace(p.director) {
			return p.polling(reconciler.Waiting("Posting", "the Director may yet take the last request, so the hub waits before it sends another"))
		}
		return p.end(ctx, bosh.ResultRetry, "the Director has no task for the last request")
	}
	task, err := p.team.Task(ctx, found[i].ID)
	var progress director.Progress
	if err == nil && task.State != director.TaskQueued && task.State != director.TaskDone {
		progress, err = p.team.Progress(ctx, task)
	}
	if err != nil {
		return p.polling(failure(ctx, err))
	}
	if outcome := p.report(task, progress); task.Active() {
		return outcome
	}
	log.FromContext(ctx).Info("A task has ended", "task", task.ID, "state", task.State)
	p.record.Task = p.object.Status.Task
	message := ""
	if task.State != director.TaskDone {
		message = fmt.Sprintf("task %d failed: %s", task.ID, progress.Failure.Message)
	}
	return p.end(ctx, tasks.Judge(p.record.Action, task, progress.Failure), message)
}

func (p *pass) end(ctx context.Context, result bosh.TaskResult, message string) reconciler.Outcome {
	if err := p.store(ctx, tasks.End(p.record, result, message, time.Now())); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

// report puts a task into status, and returns the outcome for one that is active.
func (p *pass) report(task director.Task, progress director.Progress) reconciler.Outcome {
	p.object.Status.Task = &bosh.Task{
		ID: task.ID, Action: p.record.Action, State: task.State, Stage: reconciler.Shorten(progress.Stage), Error: reconciler.Shorten(progress.Failure.Message),
	}
	if age := task.QueuedFor(p.record.At.Time); age >= p.director.Spec.QueuedWarningAfter.Duration {
		return p.polling(reconciler.Failed("QueuedTooLong", fmt.Errorf("task %d has been queued for %s: the Director's workers are busy or down", task.ID, directors.QueuedAge(p.director, age))))
	}
	reason := "Deploying"
	if p.record.Action == bosh.ActionDelete {
		reason = "Deleting"
	}
	return p.polling(reconciler.Waiting(reason, "task %d: %s", task.ID, cmp.Or(progress.Stage, task.State)))
}

func (p *pass) polling(outcome reconciler.Outcome) reconciler.Outcome {
	return outcome.Within(directors.PollInterval(p.director))
}

// backOff is done once the last task may be posted again.
func (p *pass) backOff() reconciler.Outcome {
	if wait := time.Until(tasks.RetryAt(p.record)); wait > 0 {
		return reconciler.Waiting("Retrying", "%s; the hub tries again", cmp.Or(p.record.Error, "the Director still has the deployment")).Within(wait)
	}
	return reconciler.Proceed()
}

func (p *pass) listInstances(ctx context.Context) error {
	instances, err := p.team.Instances(ctx, p.record.DeploymentName)
	if err != nil {
		return err
	}
	slices.SortFunc(instances, func(a, b director.Instance) int { return cmp.Compare(a.ID, b.ID) })
	azs := map[string]string{}
	for name := range p.namespace.AZs {
		azs[manifest.Name(manifest.KindAZ, p.object.Namespace, name)] = name
	}
	p.object.Status.Instances = nil
	for _, instance := range instances[:min(len(instances), maxInstances)] {
		p.object.Status.Instances = append(p.object.Status.Instances, bosh.Instance{
			ID: instance.ID, AZ: cmp.Or(azs[instance.AZ], instance.AZ), IPs: instance.IPs[:min(len(instance.IPs), maxAddresses)],
		})
	}
	return nil
}
