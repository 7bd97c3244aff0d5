package release

import (
	"context"
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/kube"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// waiter waits for hooks only. The health of a release comes from watches.
type waiter struct{ *operation }

// Wait is called between a release's objects and its post hooks, which is when the old ones go.
func (w waiter) Wait(infos kube.ResourceList, _ time.Duration) error {
	return w.prune(objectsOf(infos))
}

func (w waiter) WaitWithJobs(infos kube.ResourceList, timeout time.Duration) error {
	return w.Wait(infos, timeout)
}

// WaitForDelete waits for a hook to go, so that it can be made again.
func (w waiter) WaitForDelete(infos kube.ResourceList, timeout time.Duration) error {
	for _, object := range objectsOf(infos) {
		if isHook(object) && !isNamespaceOf(w.release, object.Unstructured) {
			if err := w.awaitGone(object, timeout); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *operation) awaitGone(object Object, timeout time.Duration) error {
	return o.await(object.ID(), timeout, HookFailed, func(live *unstructured.Unstructured) (bool, error) {
		return live == nil || belongsToAnother(live, o.release), nil
	})
}

// WatchUntilReady waits for a hook's Job or Pod to succeed.
func (w waiter) WatchUntilReady(infos kube.ResourceList, timeout time.Duration) error {
	for _, object := range objectsOf(infos) {
		if !runsToCompletion(object) {
			continue
		}
		err := w.await(object.ID(), timeout, HookFailed, func(live *unstructured.Unstructured) (bool, error) {
			if live != nil {
				return completed(live)
			}
			if expiresWhenFinished(object) {
				return true, nil
			}
			return false, failure(HookFailed, "it was deleted before it finished")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// makeWayForHook checks ownership, which Helm does not for hooks.
// It also deletes a Job or Pod that an unsuccessful attempt left, which would never run again.
func (o *operation) makeWayForHook(object Object) error {
	live, err := o.get(o.ctx, object.ID())
	switch {
	case err != nil || live == nil:
		return err
	case belongsToAnother(live, o.release):
		return conflict(object.ID(), OfObject(live))
	case !o.retrying || !runsToCompletion(object):
		return nil
	}
	if err := o.remove(object); err != nil {
		return err
	}
	return o.awaitGone(object, o.hookTimeout())
}

func runsToCompletion(object Object) bool {
	kind := object.GroupVersionKind()
	return kind == batchv1.SchemeGroupVersion.WithKind("Job") || kind == corev1.SchemeGroupVersion.WithKind("Pod")
}

func expiresWhenFinished(object Object) bool {
	_, expires, _ := unstructured.NestedInt64(object.Object, "spec", "ttlSecondsAfterFinished")
	return expires && runsToCompletion(object)
}

func completed(live *unstructured.Unstructured) (bool, error) {
	if live.GetKind() == "Pod" {
		pod := &corev1.Pod{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, pod); err != nil {
			return false, err
		}
		if pod.Status.Phase == corev1.PodFailed {
			return false, failure(HookFailed, "it failed: %s; see its logs", pod.Status.Message)
		}
		return pod.Status.Phase == corev1.PodSucceeded, nil
	}
	job := &batchv1.Job{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, job); err != nil {
		return false, err
	}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			return true, nil
		case condition.Type == batchv1.JobFailed:
			return false, failure(HookFailed, "it failed: %s; see its logs", condition.Message)
		}
	}
	return false, nil
}

// await watches one object until done is satisfied. Done gets nil while the object does not exist.
func (o *operation) await(id ObjectID, timeout time.Duration, ifLate Cause, done func(*unstructured.Unstructured) (bool, error)) error {
	ctx, cancel := context.WithTimeout(o.ctx, timeout)
	defer cancel()
	for {
		finished, err := o.watchOnce(ctx, id, done)
		switch {
		case finished:
			return nil
		case ctx.Err() != nil && o.ctx.Err() == nil:
			return failure(ifLate, "%s: still waiting for it after %s", id, timeout)
		case err != nil:
			return fmt.Errorf("%s: %w", id, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (o *operation) watchOnce(ctx context.Context, id ObjectID, done func(*unstructured.Unstructured) (bool, error)) (bool, error) {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", id.Name).String()}
	list, err := o.resource(id).List(ctx, options)
	if err != nil {
		return false, err
	}
	var live *unstructured.Unstructured
	if len(list.Items) > 0 {
		live = &list.Items[0]
	}
	if finished, err := done(live); finished || err != nil {
		return finished, err
	}

	slow := time.AfterFunc(slowRequest/4, o.leave)
	defer slow.Stop()
	options.ResourceVersion = list.GetResourceVersion()
	watcher, err := o.resource(id).Watch(ctx, options)
	if err != nil {
		return false, err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		live, _ = event.Object.(*unstructured.Unstructured)
		switch event.Type {
		case watch.Error:
			return false, nil
		case watch.Deleted:
			live = nil
		default:
		}
		if finished, err := done(live); finished || err != nil {
			return finished, err
		}
	}
	return false, nil
}
