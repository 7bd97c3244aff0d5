package dashboard

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

const (
	// pageLife is how long a page stands while no object changes. Ages, events and rights move without one.
	pageLife = 10 * time.Second

	probeLife    = 5 * time.Second
	probeTimeout = 3 * time.Second
)

// source is the hub's cache of the platform, as far as pages show it.
type source struct {
	Platform
	resources map[schema.GroupKind]*meta.RESTMapping
	// process tells this count of changes from another replica's.
	process string
	changes atomic.Uint64
	probes  *memo[bool]
}

func newSource(ctx context.Context, options Options) (*source, error) {
	// Controllers watch all of these anyway.
	kinds := []client.Object{
		&fleet.Shoot{}, &fleet.AccessRequest{}, &fleet.ShootClass{}, &install.BackupBucket{}, &install.BackupEntry{},
		&install.ControllerRegistration{}, &install.ControllerDeployment{}, &install.DeploymentRevision{}, &install.ControllerInstallation{}, &install.Rollout{},
	}
	if options.HasCrossplane {
		kinds = append(kinds, &services.ProviderConfig{})
	}
	if options.HasClusterAPI {
		kinds = append(kinds, &fleet.BlueprintInstance{})
	}
	s := &source{Platform: options.Platform, resources: map[schema.GroupKind]*meta.RESTMapping{}, process: rand.Text(), probes: newMemo[bool](1, probeLife)}
	count := toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { s.changes.Add(1) }, UpdateFunc: func(_, _ any) { s.changes.Add(1) }, DeleteFunc: func(any) { s.changes.Add(1) },
	}
	for _, object := range kinds {
		kind, err := s.GetClient().GroupVersionKindFor(object)
		if err != nil {
			return nil, err
		}
		if s.resources[kind.GroupKind()], err = s.GetClient().RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); err != nil {
			return nil, err
		}
		informer, err := s.GetCache().GetInformer(ctx, object)
		if err == nil {
			_, err = informer.AddEventHandler(count)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// version is an ETag that changes whenever a page may have.
func (s *source) version(now time.Time) string {
	return fmt.Sprintf(`W/"%s-%d-%d"`, s.process, s.changes.Load(), now.Truncate(pageLife).Unix())
}

// isCutOff reports whether the platform fails to answer, since a cache that hears nothing looks like a fleet at rest.
func (s *source) isCutOff(ctx context.Context) bool {
	cutOff, _ := s.probes.get(ctx, "", func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		return s.GetAPIReader().Get(ctx, client.ObjectKey{Name: common.HubNamespace}, &corev1.Namespace{}) != nil, nil
	})
	return cutOff
}

// reader is the only way from a page to the cache, so no page can show what its caller may not list.
// Its objects are the cache's own, and must not be changed.
type reader struct {
	source *source
	caller *caller
}

func (r reader) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := r.check(ctx, object, key.Namespace); err != nil {
		return err
	}
	return r.source.GetCache().Get(ctx, key, object, append(options, client.UnsafeDisableDeepCopy)...)
}

func (r reader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if err := r.check(ctx, list, new(client.ListOptions).ApplyOptions(options).Namespace); err != nil {
		return err
	}
	return r.source.GetCache().List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
}

// check answers for a kind that is off as a server without its CRD does. The cache would start to watch it.
func (r reader) check(ctx context.Context, object runtime.Object, namespace string) error {
	versioned, err := r.source.GetClient().GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	kind := schema.GroupKind{Group: versioned.Group, Kind: strings.TrimSuffix(versioned.Kind, "List")}
	mapping, isShown := r.source.resources[kind]
	if !isShown {
		return &meta.NoKindMatchError{GroupKind: kind}
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	return r.caller.mayList(ctx, mapping.Resource.GroupResource(), namespace)
}
