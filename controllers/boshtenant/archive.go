package boshtenant

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// archiveHandler serves Releases or BaseImages. It claims an Upload, and reports what becomes of that.
type archiveHandler[T reconciler.Object] struct {
	*controller
	kind    string
	upload  bosh.UploadKind
	archive func(T) (name string, archive bosh.Archive)
}

func setupArchives(manager mcmanager.Manager, options Options) error {
	releases := archiveHandler[*bosh.Release]{
		newController(manager, options, "release", &bosh.ReleaseList{}), manifest.KindRelease, bosh.UploadRelease,
		func(o *bosh.Release) (string, bosh.Archive) { return o.Spec.ReleaseName, o.Spec.Archive },
	}
	images := archiveHandler[*bosh.BaseImage]{
		newController(manager, options, "baseimage", &bosh.BaseImageList{}), manifest.KindBaseImage, bosh.UploadStemcell,
		func(o *bosh.BaseImage) (string, bosh.Archive) { return o.Spec.BaseImageName, o.Spec.Archive },
	}
	return errors.Join(releases.register(&bosh.Release{}), images.register(&bosh.BaseImage{}))
}

func (h archiveHandler[T]) register(empty T) error {
	reconciler.For(h.Controller, empty, h, nil)
	h.watchHolders()
	h.WatchIn(h.Platform.Cache, &bosh.Upload{}, func(_ context.Context, changed client.Object) (keys []types.NamespacedName) {
		if record, _ := changed.(*bosh.Upload); record.Spec.Kind == h.upload {
			for _, claim := range record.Spec.Claims {
				keys = append(keys, types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name})
			}
		}
		return keys
	})
	return h.Register(h.Workers)
}

// record returns one without a resourceVersion if there is none.
func (h archiveHandler[T]) record(ctx context.Context, reader client.Reader, d *bosh.Director, object T) (*bosh.Upload, error) {
	name, archive := h.archive(object)
	fresh, stored := uploads.New(d.Name, h.upload, name, archive.Version), &bosh.Upload{}
	if err := reader.Get(ctx, client.ObjectKeyFromObject(fresh), stored); err != nil {
		return fresh, client.IgnoreNotFound(err)
	}
	return stored, nil
}

func (h archiveHandler[T]) Reconcile(ctx context.Context, object T) reconciler.Outcome {
	return stillReady(object, h.claim(ctx, object))
}

func (h archiveHandler[T]) claim(ctx context.Context, object T) reconciler.Outcome {
	member, d, outcome := h.joined(ctx, object.GetNamespace())
	if !outcome.IsDone() {
		return outcome
	}
	record, err := h.record(ctx, h.Platform.Client, d, object)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	_, archive := h.archive(object)
	claim, added := uploads.Claim(&record.Spec, bosh.UploadClaim{Namespace: object.GetNamespace(), Name: object.GetName(), URL: archive.URL, SHA1: archive.SHA1})
	if added {
		if err := cmp.Or(uploads.CheckSource(archive.URL, d.Spec.DownloadFrom), uploads.CheckRoom(&record.Spec, object.GetNamespace())); err != nil {
			return reconciler.Stalled("Denied", "%s", err)
		}
		if outcome := h.admitted(ctx, member); !outcome.IsDone() {
			return outcome
		}
		if outcome := h.store(ctx, record); !outcome.IsDone() {
			return outcome
		}
	}
	verdict := uploads.Verdict(d, &record.Spec, claim, time.Now())
	if !verdict.IsDone() && !verdict.IsStalled() && !directors.Usable(d) {
		return unavailable()
	}
	return verdict
}

func (h archiveHandler[T]) store(ctx context.Context, record *bosh.Upload) reconciler.Outcome {
	var err error
	if record.ResourceVersion == "" {
		err = h.Platform.Client.Create(ctx, record)
	} else {
		err = h.Platform.Client.Update(ctx, record)
	}
	switch {
	case apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		return reconciler.Silent().Within(seatWait)
	case err != nil:
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

func (h archiveHandler[T]) Finalize(ctx context.Context, object T) reconciler.Outcome {
	return h.finalizeUnlessHeld(ctx, h.kind, object, func() reconciler.Outcome { return h.claim(ctx, object) }, func() reconciler.Outcome {
		_, d, outcome := h.joined(ctx, object.GetNamespace())
		if !outcome.IsDone() {
			return outcome
		}
		record, err := h.record(ctx, h.Platform.Live, d, object)
		if err != nil {
			return tenancy.Hide(ctx, err)
		}
		if uploads.Withdraw(&record.Spec, object.GetNamespace(), object.GetName()) {
			if outcome := h.store(ctx, record); !outcome.IsDone() {
				return outcome
			}
		}
		switch {
		case !uploads.IsLeaving(&record.Spec):
			return reconciler.Proceed()
		case !directors.Usable(d):
			return unavailable()
		}
		return reconciler.Waiting("Deleting", "nobody else claims %s/%s, so the hub deletes it", record.Spec.Name, record.Spec.Version).Within(min(directors.PollInterval(d), time.Second))
	})
}
