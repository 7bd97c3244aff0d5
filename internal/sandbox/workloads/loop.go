package workloads

import (
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	fieldManager   = "sandbox-workloads"
	reconnectDelay = 500 * time.Millisecond
	retryDelay     = 2 * time.Second
	writeTimeout   = 30 * time.Second
)

// statusClient is the part of a typed client that the simulator needs.
type statusClient[T metav1.Object] interface {
	Watch(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error)
	UpdateStatus(ctx context.Context, obj T, opts metav1.UpdateOptions) (T, error)
}

// simulate keeps one kind settled until ctx ends. The settle function edits an
// object's status and reports whether it did.
//
// A bare watch serves better here than an informer: nothing is cached, and it
// is back as soon as the API server is, not after a back-off of up to a minute.
func simulate[T metav1.Object, C statusClient[T]](ctx context.Context, client func(namespace string) C, settle func(T) bool) {
	for {
		if err := follow(ctx, client, settle); err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Watch failed")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectDelay):
		}
	}
}

// follow settles what one watch reports. A watch starts with every existing
// object, so ending it is also how a failed write is retried.
func follow[T metav1.Object, C statusClient[T]](ctx context.Context, client func(namespace string) C, settle func(T) bool) error {
	watcher, err := client(metav1.NamespaceAll).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return err
	}
	defer watcher.Stop()

	var retry <-chan time.Time
	for {
		select {
		case <-retry:
			return nil
		case event, open := <-watcher.ResultChan():
			if !open {
				return nil
			}
			if event.Type == watch.Error {
				return apierrors.FromObject(event.Object)
			}
			obj, ok := event.Object.(T)
			if !ok || event.Type == watch.Deleted || exempt(obj) || !settle(obj) {
				continue
			}
			// Carry on after a failure, so that one refused object holds up no other.
			if err := writeStatus(ctx, client(obj.GetNamespace()), obj); err != nil {
				logr.FromContextOrDiscard(ctx).Error(err, "Write failed")
				if retry == nil {
					retry = time.After(retryDelay)
				}
			}
		}
	}
}

func exempt(obj metav1.Object) bool {
	return obj.GetDeletionTimestamp() != nil || IsHeld(obj)
}

func writeStatus[T metav1.Object](ctx context.Context, client statusClient[T], obj T) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := client.UpdateStatus(ctx, obj, metav1.UpdateOptions{FieldManager: fieldManager})
	// After a conflict or a deletion, the watch has a newer event on its way.
	if err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("update the status of %T %s/%s: %w", obj, obj.GetNamespace(), obj.GetName(), err)
}
