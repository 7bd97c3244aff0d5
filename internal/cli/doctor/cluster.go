package doctor

import (
	"context"
	"io"
	"net/url"
	"slices"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/platform"
)

const rolePlatform, roleOnboarding = string(crds.Platform), string(crds.Onboarding)

// cluster is the platform or the onboarding cluster, and what the first requests have shown of it.
type cluster struct {
	client.Client
	Access
	role      string
	discovery rest.Interface

	// down is why it cannot be used. The rest is set only if it can.
	down    error
	version version.Info
	// user and id are empty if the cluster does not tell.
	user  authenticationv1.UserInfo
	id    types.UID
	kinds []kind
}

// kind is one of this binary's, as a cluster has it.
type kind struct {
	crd *apiextensionsv1.CustomResourceDefinition
	// home is the role of the cluster that holds it, and part the optional one that it comes with.
	home, part string
	// served comes from discovery, which takes no right.
	served bool
}

// ownKinds returns this binary's, with the defaults that an API server adds to a CRD.
var ownKinds = sync.OnceValues(func() (kinds []kind, _ error) {
	definitions, err := crds.Definitions()
	for i := range definitions {
		if d := &definitions[i]; d.Home != crds.Shoot {
			apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&d.CustomResourceDefinition)
			kinds = append(kinds, kind{crd: &d.CustomResourceDefinition, home: string(d.Home), part: d.Part})
		}
	}
	return kinds, err
})

func (k kind) gvk() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.crd.Spec.Group, Version: storageVersion(k.crd), Kind: k.crd.Spec.Names.Kind}
}

func newCluster(role string, access Access, timeout time.Duration, warnings io.Writer) (*cluster, error) {
	connection, err := platform.Connect(access.From, timeout, warnings)
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(access.From.Config)
	config.Timeout, config.QPS = timeout, -1
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &cluster{Client: connection.Client, Access: access, role: role, discovery: server.RESTClient()}, nil
}

// meet finds out whether the cluster answers, who the caller is there, and which of the kinds it has.
func (c *cluster) meet(ctx context.Context, wanted []kind) {
	if c.down = read(ctx, c, "/version", &c.version); c.down != nil {
		return
	}
	// Anybody may read the version, and only a user may read this.
	if c.down = read(ctx, c, "/api", &metav1.APIVersions{}); c.down != nil {
		return
	}
	var review authenticationv1.SelfSubjectReview
	if c.Create(ctx, &review) == nil {
		c.user = review.Status.UserInfo
	}
	var system corev1.Namespace
	if c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system) == nil {
		c.id = system.UID
	}
	c.down = c.readKinds(ctx, wanted)
}

func read[T version.Info | metav1.APIVersions | metav1.APIResourceList](ctx context.Context, c *cluster, path string, into *T) error {
	result := c.discovery.Get().AbsPath(path).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return yaml.Unmarshal(body, into)
}

func (c *cluster) readKinds(ctx context.Context, wanted []kind) error {
	groups := map[schema.GroupVersion]*metav1.APIResourceList{}
	for _, k := range wanted {
		group := k.gvk().GroupVersion()
		if groups[group] == nil {
			groups[group] = &metav1.APIResourceList{}
			if err := read(ctx, c, "/apis/"+group.String(), groups[group]); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		k.served = slices.ContainsFunc(groups[group].APIResources, func(r metav1.APIResource) bool { return r.Name == k.crd.Spec.Names.Plural })
		c.kinds = append(c.kinds, k)
	}
	return nil
}

func (c *cluster) has(match func(kind) bool) bool {
	return c != nil && slices.ContainsFunc(c.kinds, func(k kind) bool { return k.served && match(k) })
}

func (c *cluster) serves(role string) bool {
	return c.has(func(k kind) bool { return k.home == role })
}

// is reports whether two connections are known to lead to one cluster.
func (c *cluster) is(other *cluster) bool {
	if c.id != "" && other.id != "" {
		return c.id == other.id
	}
	return c.From.Config.Host == other.From.Config.Host
}

// address never has a password.
func (c *cluster) address() string {
	server, err := url.Parse(c.From.Config.Host)
	if err != nil {
		return c.From.Config.Host
	}
	return server.Redacted()
}
