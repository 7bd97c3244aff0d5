package delivery

import (
	"context"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

// startWatches only wakes controllers. They read from the shoot itself, so nothing rests on a stale cache.
func (s *Shoot) startWatches(lifetime context.Context, config *rest.Config, httpClient *http.Client) error {
	client, err := metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return err
	}
	watch := func(resource schema.GroupVersionResource, namespace string, changed func(object metav1.Object, cameOrWent bool)) error {
		notify := func(item any, cameOrWent bool) {
			if tombstone, missed := item.(cache.DeletedFinalStateUnknown); missed {
				item = tombstone.Obj
			}
			if object, ok := item.(metav1.Object); ok {
				changed(object, cameOrWent)
			}
		}
		informer := metadatainformer.NewFilteredMetadataInformer(client, resource, namespace, 0, nil, nil).Informer()
		if err := informer.SetWatchErrorHandlerWithContext(s.watchFailed); err != nil {
			return err
		}
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(item any) { notify(item, true) },
			UpdateFunc: func(_, item any) { notify(item, false) },
			DeleteFunc: func(item any) { notify(item, true) },
		})
		go informer.RunWithContext(lifetime)
		return err
	}

	for kind, resource := range resources {
		err := watch(extensions.GroupVersion.WithResource(resource), metav1.NamespaceAll, func(object metav1.Object, cameOrWent bool) {
			s.announce(Change{Kind: kind, Name: object.GetName(), CameOrWent: cameOrWent})
		})
		if err != nil {
			return err
		}
	}
	return watch(corev1.SchemeGroupVersion.WithResource("secrets"), extensions.Namespace, s.secretChanged)
}

// watchFailed notices the loss of a CRD that has no objects, which a controller needs all the same.
func (s *Shoot) watchFailed(ctx context.Context, reflector *cache.Reflector, err error) {
	if !apierrors.IsNotFound(err) {
		cache.DefaultWatchErrorHandler(ctx, reflector, err)
		return
	}
	s.lostCRD()
	// The pass over a shoot's extensions opens it for a controller of any kind.
	s.announce(Change{Kind: extensions.KindExtension})
}

func (s *Shoot) secretChanged(secret metav1.Object, _ bool) {
	if kind, name, found := strings.Cut(secret.GetAnnotations()[credentialsFor], "/"); found {
		s.announce(Change{Kind: kind, Name: name})
	}
	s.generated.Range(func(object, secretName any) bool {
		if change, _ := object.(Change); secretName == secret.GetName() {
			s.announce(change)
		}
		return true
	})
}

func (s *Shoot) announce(change Change) {
	change.Shoot = s.key
	for _, listener := range s.courier.listeners {
		listener(change)
	}
}
