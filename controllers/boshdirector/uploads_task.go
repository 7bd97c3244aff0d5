package boshdirector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
)

const (
	recentTasks = 200
	// retainedTasks is about all that a Director keeps of the kinds that it lists.
	retainedTasks = 20000
)

// follow looks at a record's task once, and clears it if it has ended or was never made.
func (l *lane) follow(ctx context.Context, u *bosh.Upload) error {
	id := u.Spec.Task.ID
	if id == 0 {
		overdue := time.Since(u.Spec.Task.PostedAt.Time) > directors.Grace(l.director)
		limit := recentTasks
		if overdue {
			limit = retainedTasks
		}
		recent, err := l.hub.RecentTasks(ctx, limit)
		if id = uploads.Recognize(&u.Spec, l.hub.ID, recent); err != nil || id == 0 && !overdue {
			return err
		}
		if id == 0 {
			return l.edit(ctx, u, func() { u.Spec.Task = nil })
		}
	}
	task, err := l.hub.Task(ctx, id)
	switch {
	case errors.Is(err, director.ErrNotFound):
		return l.edit(ctx, u, func() { u.Spec.Task = nil })
	case err != nil:
		return err
	case task.Active():
		return l.edit(ctx, u, func() {
			if u.Spec.Task.ID, u.Spec.Task.QueuedSince = id, nil; task.QueuedFor(u.Spec.Task.PostedAt.Time) >= l.director.Spec.QueuedWarningAfter.Duration {
				u.Spec.Task.QueuedSince = new(u.Spec.Task.PostedAt)
			}
		})
	case task.State != director.TaskDone:
		return l.noteFailure(ctx, u, task)
	case u.Spec.Task.Action == bosh.ActionDelete:
		return l.edit(ctx, u, func() { u.Spec.Task = nil; uploads.Observe(&u.Spec, nil) })
	}
	return l.checkUpload(ctx, u, task)
}

func failureOf(task *bosh.UploadTask) string {
	if task.Action == bosh.ActionDelete {
		return uploads.ReasonDeleteFailed
	}
	return uploads.ReasonUploadFailed
}

func (l *lane) noteFailure(ctx context.Context, u *bosh.Upload, task director.Task) error {
	progress, err := l.hub.Progress(ctx, task)
	if err != nil {
		return err
	}
	reason := failureOf(u.Spec.Task)
	var left *director.Archive
	if progress.Failure.IsWrongContent() {
		reason = uploads.ReasonChecksumMismatch
	} else if reason == uploads.ReasonUploadFailed && l.kind == bosh.UploadRelease && progress.HasListedRelease() {
		archives, err := l.hub.Archives(ctx, l.kind)
		if err != nil {
			return err
		}
		left = uploads.Find(&u.Spec, archives)
	}
	return l.edit(ctx, u, func() {
		if left != nil {
			uploads.AcceptPart(&u.Spec, *left)
		}
		uploads.Fail(&u.Spec, reason, fmt.Sprintf("task %d failed: %s", task.ID, progress.Failure.Message), time.Now())
	})
}

// checkUpload compares an upload with its claim. The Director files it under whatever name is inside.
func (l *lane) checkUpload(ctx context.Context, u *bosh.Upload, done director.Task) error {
	archives, err := l.hub.Archives(ctx, l.kind)
	if err != nil {
		return err
	}
	task, brought := u.Spec.Task, uploads.Brought(&u.Spec, done, archives)
	wanted := u.Spec.Name + "/" + u.Spec.Version
	switch {
	case brought == nil:
		return l.edit(ctx, u, func() {
			uploads.Fail(&u.Spec, uploads.ReasonUploadFailed, fmt.Sprintf("task %d is done, but the Director does not have %s: %s", done.ID, wanted, done.Result), time.Now())
		})
	case brought == uploads.Find(&u.Spec, archives):
		return l.edit(ctx, u, func() { uploads.Accept(&u.Spec, *brought, task); u.Spec.Task = nil })
	}
	// Left alone, it would pass for an operator's, and be given to whoever claims its name.
	if uploads.IsNew(*brought, task) {
		stray := uploads.New(l.director.Name, l.kind, brought.Name, brought.Version)
		if i := slices.IndexFunc(l.records, func(other *bosh.Upload) bool { return other.Name == stray.Name }); i >= 0 {
			stray = l.records[i]
		}
		if err := l.edit(ctx, stray, func() { uploads.Accept(&stray.Spec, *brought, task) }); err != nil {
			return err
		}
	}
	return l.edit(ctx, u, func() {
		uploads.Fail(&u.Spec, uploads.ReasonWrongArchive, fmt.Sprintf("the archive holds %s/%s, and not %s", brought.Name, brought.Version, wanted), time.Now())
	})
}
