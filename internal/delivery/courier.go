// Package delivery writes the objects of extensions.trellis.dev into shoots, with
// copies of their credentials, and brings back what the controllers there report.
package delivery

import (
	"context"
	"errors"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Account names the AccessRequests through which objects are delivered.
const Account = "extensions"

// resources maps each kind to its resource.
var resources = map[string]string{
	extensions.KindExtension:    "extensions",
	extensions.KindBackupBucket: "backupbuckets",
	extensions.KindBackupEntry:  "backupentries",
}

func rights() clusteraccess.Rights {
	all := []string{"get", "list", "watch", "create", "update", "patch", "delete"}
	group := extensions.GroupVersion.Group
	return clusteraccess.Rights{
		CreateNamespaces: []string{extensions.Namespace},
		Permissions: []fleet.Permission{
			{Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{group}, Resources: []string{rbacv1.ResourceAll}, Verbs: all},
				{
					APIGroups: []string{apiextensionsv1.GroupName}, Resources: []string{"customresourcedefinitions"}, Verbs: []string{"get", "create", "patch"},
					ResourceNames: []string{"backupbuckets." + group, "backupentries." + group, "extensions." + group},
				},
			}},
			{Namespace: extensions.Namespace, Rules: []rbacv1.PolicyRule{{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, Verbs: all}}},
		},
	}
}

// Change says that an object in a shoot, or a Secret that belongs to it, has changed.
type Change struct {
	Shoot      types.NamespacedName
	Kind, Name string
	// CameOrWent means that the object itself was created or has disappeared.
	CameOrWent bool
}

// Courier keeps a session with each shoot that has needed one.
type Courier struct {
	platform   client.Client
	referenced *referenced.Reader
	access     *clusteraccess.Manager
	shoots     *pershoot.Sessions[*Shoot]
	listeners  []func(Change)
}

// NewCourier returns a courier. The platform client reads from the cache.
func NewCourier(platform client.Client, shoots *registry.Registry, reader *referenced.Reader) (*Courier, error) {
	platform = client.WithFieldOwner(platform, "trellis-"+Account)
	access, err := clusteraccess.New(platform, clusteraccess.Options{Controller: Account, Registry: shoots})
	if err != nil {
		return nil, err
	}
	c := &Courier{platform: platform, referenced: reader, access: access}
	c.shoots = pershoot.NewSessions(c.connect)
	return c, nil
}

// OnChange registers a listener, before the hub starts.
func (c *Courier) OnChange(listener func(Change)) { c.listeners = append(c.listeners, listener) }

// Shoot is a shoot that has the CRDs, and is watched.
type Shoot struct {
	courier *Courier
	key     types.NamespacedName
	client  client.Client

	mu sync.Mutex
	// prepared is unset again when a CRD turns out to be gone.
	prepared bool
	watch    func() error
	// generated holds the name of the Secret that a controller has made, for each object as a Change.
	generated sync.Map
}

// Open returns the shoot, or nil and what is awaited.
func (c *Courier) Open(ctx context.Context, target pershoot.Target) (*Shoot, reconciler.Outcome) {
	s, awaited := c.shoots.Open(ctx, target, c.access, rights())
	if !awaited.IsDone() {
		return nil, awaited
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.prepared {
		if err := crds.ApplyToShoot(ctx, s.client); err != nil {
			return nil, reconciler.Failed("ShootError", err)
		}
		if err := s.watch(); err != nil {
			return nil, reconciler.Failed("ShootError", err)
		}
		s.prepared = true
	}
	return s, reconciler.Proceed()
}

func (c *Courier) connect(lifetime context.Context, shoot types.NamespacedName, config *rest.Config) (*Shoot, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	s := &Shoot{courier: c, key: shoot}
	s.watch = sync.OnceValue(func() error { return s.startWatches(lifetime, config, httpClient) })
	s.client, err = newClient(config, httpClient, c.platform.Scheme())
	return s, err
}

// newClient needs no discovery, since its few kinds are known.
func newClient(config *rest.Config, httpClient *http.Client, scheme *runtime.Scheme) (client.Client, error) {
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{extensions.GroupVersion})
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	mapper.Add(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), meta.RESTScopeRoot)
	for kind := range resources {
		mapper.Add(extensions.GroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	return client.New(config, client.Options{HTTPClient: httpClient, Scheme: scheme, Mapper: mapper, FieldOwner: "trellis"})
}

var errCRDGone = errors.New("a CRD of " + extensions.GroupVersion.Group + " was deleted from the shoot; the hub applies it again")

func (s *Shoot) lostCRD() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prepared = false
}
