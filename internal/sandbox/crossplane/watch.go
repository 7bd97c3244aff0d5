package crossplane

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
)

// watchCore is all that a cluster without Crossplane pays for.
func (s *simulator) watchCore(ctx context.Context) {
	deployments := s.metadata.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(Namespace)
	s.watch(ctx, deployments, metav1.ListOptions{FieldSelector: "metadata.name=" + deploymentName})
}

// watchPackages watches what a pass reads, until the result is called.
func (s *simulator) watchPackages(ctx context.Context, c core) context.CancelFunc {
	ctx, cancel := context.WithCancel(ctx)
	s.watch(ctx, s.metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(Namespace), metav1.ListOptions{})
	for _, k := range packageKinds {
		s.watch(ctx, s.metadata.Resource(k.resource()), metav1.ListOptions{})
		s.watch(ctx, s.metadata.Resource(k.revisions().resource()), metav1.ListOptions{})
	}
	for _, k := range c.contentKinds() {
		s.watch(ctx, s.metadata.Resource(k.resource()), metav1.ListOptions{LabelSelector: contentLabel})
	}
	return cancel
}

// watch asks for a pass on every event. Unlike an informer, a bare watch is
// back as soon as the API server is.
func (s *simulator) watch(ctx context.Context, objects metadata.ResourceInterface, opts metav1.ListOptions) {
	opts.ResourceVersion = "0"
	s.watches.Go(func() {
		for {
			if watcher, err := objects.Watch(ctx, opts); err == nil {
				s.wake() // A deletion between two watches has no event.
				for range watcher.ResultChan() {
					s.wake()
				}
				watcher.Stop()
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryDelay):
			}
		}
	})
}

func (s *simulator) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}
