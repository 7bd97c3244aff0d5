package boshdirector

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// lane is a pass over one Director's Uploads of one kind. It runs one task at a time, which is
// what lets it know a task without a context id again, and tell what an upload has brought.
type lane struct {
	*reconciler.Controller
	director *bosh.Director
	kind     bosh.UploadKind
	hub      *director.Client
	records  []*bosh.Upload
}

func laneKey(director string, kind bosh.UploadKind) types.NamespacedName {
	return types.NamespacedName{Namespace: string(kind), Name: director}
}

func setupUploads(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "bosh-upload")
	c.Watch(&bosh.Upload{}, func(_ context.Context, changed client.Object) []types.NamespacedName {
		record, _ := changed.(*bosh.Upload)
		return []types.NamespacedName{laneKey(record.Spec.Director, record.Spec.Kind)}
	})
	c.Watch(&bosh.Director{}, func(_ context.Context, d client.Object) []types.NamespacedName {
		return []types.NamespacedName{laneKey(d.GetName(), bosh.UploadRelease), laneKey(d.GetName(), bosh.UploadStemcell)}
	}, reconciler.IntentOrReadyChanged)
	c.Handle(func(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
		d, err := directors.Find(ctx, c.Client, key.Name)
		if err != nil || !directors.Usable(d) {
			return 0, err
		}
		l := &lane{Controller: c, director: d, kind: bosh.UploadKind(key.Namespace)}
		if l.hub, err = options.Pool.AsHub(ctx, d); err != nil {
			return 0, err
		}
		return l.pass(ctx)
	})
	return c.Register(options.Workers)
}

func (l *lane) pass(ctx context.Context) (time.Duration, error) {
	if err := l.load(ctx); err != nil || len(l.records) == 0 {
		return 0, err
	}
	var running *bosh.UploadTask
	if i := slices.IndexFunc(l.records, func(u *bosh.Upload) bool { return u.Spec.Task != nil }); i >= 0 {
		if err := l.follow(ctx, l.records[i]); err != nil {
			return 0, err
		}
		if running = l.records[i].Spec.Task; running == nil {
			// Other records may have changed with its end.
			return time.Millisecond, nil
		}
	}
	archives, err := l.hub.Archives(ctx, l.kind)
	if err != nil {
		return 0, err
	}
	if err := l.observe(ctx, archives, running); err != nil || running != nil {
		return directors.PollInterval(l.director), err
	}
	now, wait := time.Now(), l.director.Spec.CheckInterval.Duration
	if u, task := uploads.Pick(l.records, l.director.Spec.DownloadFrom, now); u != nil {
		return directors.PollInterval(l.director), l.post(ctx, u, task, archives)
	}
	for _, u := range l.records {
		wait = min(wait, uploads.UntilRetry(&u.Spec, now))
	}
	return wait, nil
}

// load reads live, since a cache could miss the task that the last pass has recorded.
func (l *lane) load(ctx context.Context) error {
	list := &bosh.UploadList{}
	err := l.Live.List(ctx, list, client.MatchingLabels{directors.LabelDirector: l.director.Name})
	for i := range list.Items {
		if list.Items[i].Spec.Kind == l.kind {
			l.records = append(l.records, &list.Items[i])
		}
	}
	return err
}

func (l *lane) observe(ctx context.Context, archives []director.Archive, running *bosh.UploadTask) error {
	for _, u := range l.records {
		found := uploads.Find(&u.Spec, archives)
		// What has appeared during an upload may be that upload, under a name that its claim did not give.
		if u.Spec.Task != nil || running != nil && found != nil && uploads.IsNew(*found, running) {
			continue
		}
		if err := l.edit(ctx, u, func() { uploads.Observe(&u.Spec, found) }); err != nil {
			return err
		}
		if uploads.IsSpent(&u.Spec) {
			if err := l.Client.Delete(ctx, u, client.Preconditions{ResourceVersion: &u.ResourceVersion}); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// edit fails with a conflict if a claim has come or gone since the record was read.
func (l *lane) edit(ctx context.Context, u *bosh.Upload, change func()) error {
	before := u.Spec.DeepCopy()
	if change(); equality.Semantic.DeepEqual(*before, u.Spec) {
		return nil
	}
	if u.ResourceVersion == "" {
		return l.Client.Create(ctx, u)
	}
	return l.Client.Update(ctx, u)
}

func (l *lane) post(ctx context.Context, u *bosh.Upload, task *bosh.UploadTask, archives []director.Archive) error {
	recent, err := l.hub.RecentTasks(ctx, recentTasks)
	if err != nil {
		return err
	}
	for _, earlier := range recent {
		task.AfterID = max(task.AfterID, earlier.ID)
	}
	task.PostedAt, task.Before = metav1.Now(), uploads.Snapshot(archives)
	if err := l.edit(ctx, u, func() { u.Spec.Task = task }); err != nil {
		return err
	}
	var id int64
	if task.Action == bosh.ActionDelete {
		id, err = l.hub.DeleteArchive(ctx, l.kind, u.Spec.Name, u.Spec.Version)
	} else {
		id, err = l.hub.Upload(ctx, l.kind, task.URL, task.SHA1)
	}
	switch {
	case err == nil:
		return l.edit(ctx, u, func() { u.Spec.Task.ID = id })
	case errors.Is(err, director.ErrUncertain):
		return err
	}
	return errors.Join(err, l.edit(ctx, u, func() { uploads.Fail(&u.Spec, failureOf(task), "the Director has not taken the request", time.Now()) }))
}
