package livestate

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestWatcher(t *testing.T) {
	server := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}).Platform
	w, err := New(t.Context(), server.Config())
	must(t, err)
	of := install.Release{Namespace: "default", Name: "app"}
	id := release.ObjectID{Resource: corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"), Namespace: "default", Name: "data"}
	var calls atomic.Int32
	w.Follow(of, []schema.GroupVersionResource{id.Resource}, func() { calls.Add(1) })

	apply := func(resource schema.GroupVersionResource, name, body string, subresource ...string) *unstructured.Unstructured {
		t.Helper()
		object, err := dynamic.NewForConfigOrDie(server.Config()).Resource(resource).Namespace("default").
			Patch(t.Context(), name, types.ApplyPatchType, []byte(body), metav1.PatchOptions{FieldManager: "test"}, subresource...)
		must(t, err)
		return object
	}
	claim := func(labels string) Summary {
		t.Helper()
		return Summarize(release.Live{ID: id, Object: apply(id.Resource, id.Name, `{apiVersion: v1, kind: PersistentVolumeClaim,
			metadata: {name: data, labels: {`+labels+`}, annotations: {meta.helm.sh/release-name: app, meta.helm.sh/release-namespace: default}},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)})
	}
	// await makes a change, and waits for the call and for what the watcher then says.
	await := func(why string, verified Summary, change func(), wantHealth status.Status, wantInOrder bool) {
		t.Helper()
		before := calls.Load()
		change()
		sandboxtest.Eventually(t, func() error {
			if latest, inOrder := w.Latest(id, verified); latest.Health != wantHealth || inOrder != wantInOrder || calls.Load() == before {
				return fmt.Errorf("%s: health %q, in order: %t, after %d calls", why, latest.Health, inOrder, calls.Load()-before)
			}
			return nil
		})
	}

	const marked = "app.kubernetes.io/managed-by: Helm"
	verified := claim(marked)
	if latest, inOrder := w.Latest(id, verified); !inOrder || latest.Health != status.InProgressStatus {
		t.Errorf("a watch that may lag casts doubt on what was just written: %+v", latest)
	}
	await("status is news but no drift", verified, func() {
		apply(id.Resource, id.Name, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, status: {phase: Bound}}`, "status")
	}, status.CurrentStatus, true)
	await("any other change may be drift", verified, func() { verified = claim(marked + ", more: one") }, status.CurrentStatus, false)
	server.Stop()
	must(t, server.Start(t.Context()))
	await("an object that loses the label is gone from the watch, which has outlasted an outage", verified, func() { claim("") }, "", false)

	shoot, err := release.NewEngine(1).Shoot(server.Config())
	must(t, err)
	for _, state := range []string{"pending-install", "deployed"} {
		var history release.History
		sandboxtest.Eventually(t, func() error {
			if history, err = shoot.History(t.Context(), of); err != nil || w.HistoryIsCurrent(of, history) {
				return err
			}
			return errors.New("a history that was just listed is not current")
		})
		apply(release.RecordResource, "record", `{apiVersion: v1, kind: Secret, metadata: {name: record, labels: {owner: helm, name: app, status: `+state+`}}}`)
		sandboxtest.Eventually(t, func() error {
			if w.HistoryIsCurrent(of, history) {
				return fmt.Errorf("the history from before %s is still current", state)
			}
			return nil
		})
	}

	id.Resource.Resource = "nothings"
	await("a resource that cannot be listed is never in order", verified, func() {
		w.Follow(of, []schema.GroupVersionResource{id.Resource}, func() { calls.Add(1) })
	}, status.CurrentStatus, false)

	w.Unfollow(of)
	if len(w.streams) > 0 {
		t.Errorf("%d watches outlive their last release", len(w.streams))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
