package crossplaneinstance

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// crdPoll is for Crossplane's CRDs. Watching them would mean watching the thousands that providers bring.
const crdPoll = time.Second

func rights() clusteraccess.Rights {
	var kinds, revisionKinds []string
	for _, kind := range packages.Kinds {
		kinds, revisionKinds = append(kinds, packages.Resource(kind)), append(revisionKinds, packages.RevisionResource(kind))
	}
	group := []string{packages.Group}
	return clusteraccess.Rights{
		CreateNamespaces: []string{xp.Namespace},
		Permissions: []fleet.Permission{
			{Rules: []rbacv1.PolicyRule{
				{APIGroups: group, Resources: kinds, Verbs: []string{"list", "watch", "create", "patch", "delete"}},
				{APIGroups: group, Resources: revisionKinds, Verbs: []string{"list"}},
				{APIGroups: group, Resources: []string{packages.RuntimeConfigResource}, ResourceNames: []string{packages.RuntimeConfigName}, Verbs: []string{"get", "create", "patch", "delete"}},
				{APIGroups: []string{apiextensionsv1.GroupName}, Resources: []string{"customresourcedefinitions"}, Verbs: []string{"list"}},
			}},
			{Namespace: xp.Namespace, Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets", "configmaps"}, Verbs: []string{"get", "list", "watch", "create", "update", "delete"}},
			}},
		},
	}
}

// session holds the clients of one shoot. They read live, and its watches only wake the controller.
type session struct {
	clientset kubernetes.Interface
	metadata  metadata.Interface
	packages  packages.Client
	// watchPackages starts its watches once. It is called when their CRDs are served.
	watchPackages func() error
}

func (p *pass) open(ctx context.Context) (outcome reconciler.Outcome) {
	p.shoot, outcome = p.sessions.Open(ctx, p.target, p.access, rights())
	return outcome
}

func (h *handler) connect(lifetime context.Context, shoot types.NamespacedName, config *rest.Config) (*session, error) {
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	s := &session{clientset: clientset, packages: packages.NewClient(clientset.Discovery().RESTClient())}
	if s.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	wake := func() { h.Wake(h.onShoot(lifetime, shoot)...) }
	watch := func(resource schema.GroupVersionResource, namespace, selector string) error {
		informer := metadatainformer.NewFilteredMetadataInformer(s.metadata, resource, namespace, 0, nil, func(options *metav1.ListOptions) {
			options.LabelSelector = selector
		}).Informer()
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { wake() }, UpdateFunc: func(_, _ any) { wake() }, DeleteFunc: func(any) { wake() },
		})
		go informer.RunWithContext(lifetime)
		return err
	}
	s.watchPackages = sync.OnceValue(func() (err error) {
		for _, kind := range packages.Kinds {
			err = errors.Join(err, watch(schema.GroupVersionResource{Group: packages.Group, Version: "v1", Resource: packages.Resource(kind)}, metav1.NamespaceAll, ""))
		}
		return err
	})
	return s, errors.Join(
		watch(corev1.SchemeGroupVersion.WithResource("secrets"), xp.Namespace, copyLabel),
		watch(corev1.SchemeGroupVersion.WithResource("configmaps"), xp.Namespace, copyLabel))
}

// giveUp does not wait: the request's own finalizer sees the revocation through.
func (p *pass) giveUp(ctx context.Context, access *clusteraccess.Manager) error {
	key := access.RequestKey(p.target.Key)
	p.sessions.Close(key)
	p.censuses.Close(key)
	held, err := p.holds(ctx, access)
	if held {
		_, err = access.ReconcileDelete(ctx, p.target.Key)
	}
	return err
}

func (p *pass) holds(ctx context.Context, access *clusteraccess.Manager) (bool, error) {
	request, err := lookup.Find[fleet.AccessRequest](ctx, p.Client, access.RequestKey(p.target.Key))
	return request != nil && request.DeletionTimestamp.IsZero(), err
}
