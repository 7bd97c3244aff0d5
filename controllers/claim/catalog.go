package claim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// catalogs keeps a Catalog in each namespace to which a class is open. Its keys are those of namespaces.
type catalogs struct {
	Options
	*reconciler.Controller
}

func setupCatalogs(manager mcmanager.Manager, options Options) error {
	c := catalogs{options, reconciler.New(manager, "catalog")}
	c.Handle(func(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
		return 0, c.reconcile(ctx, key)
	})
	everyNamespace := func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NamespaceList"}})
	}
	c.Watch(referenced.Metadata("Namespace"), reconciler.Itself)
	c.Watch(&fleet.Catalog{}, func(_ context.Context, catalog client.Object) []types.NamespacedName {
		return []types.NamespacedName{{Name: catalog.GetNamespace()}}
	})
	c.WatchIn(options.Platform.Cache, &fleet.ShootClass{}, everyNamespace, reconciler.Changed(func(before, after *fleet.ShootClass) bool {
		return before.Generation != after.Generation || !slices.Equal(before.Status.KubernetesVersions, after.Status.KubernetesVersions)
	}))
	for _, service := range options.Services {
		if service.OfferedBy != nil {
			c.WatchIn(options.Platform.Cache, service.OfferedBy, everyNamespace, reconciler.IntentOrReadyChanged)
		}
	}
	return c.Register(options.Workers)
}

func (c catalogs) reconcile(ctx context.Context, key types.NamespacedName) error {
	namespace := referenced.Metadata("Namespace")
	if err := c.Client.Get(ctx, key, namespace); err != nil || !namespace.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(err)
	}
	wanted, err := c.offers(ctx, namespace)
	if err != nil {
		return err
	}
	catalog := &fleet.Catalog{ObjectMeta: metav1.ObjectMeta{Namespace: key.Name, Name: fleet.CatalogName}}
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(catalog), catalog); client.IgnoreNotFound(err) != nil {
		return err
	}
	if equality.Semantic.DeepEqual(catalog.Spec, wanted) {
		return nil
	}
	switch catalog.Spec = wanted; {
	case len(wanted.Classes) == 0:
		return client.IgnoreNotFound(c.Client.Delete(ctx, catalog))
	case catalog.UID == "":
		return client.IgnoreAlreadyExists(c.Client.Create(ctx, catalog))
	}
	return c.Client.Update(ctx, catalog)
}

func (c catalogs) offers(ctx context.Context, namespace metav1.Object) (spec fleet.CatalogSpec, err error) {
	classes := &fleet.ShootClassList{}
	if err := c.Platform.Client.List(ctx, classes); err != nil {
		return spec, err
	}
	slices.SortFunc(classes.Items, func(a, b fleet.ShootClass) int { return cmp.Compare(a.Name, b.Name) })
	for i := range classes.Items {
		class := &classes.Items[i]
		// The class's own status reports a selector that does not parse.
		if open, _ := tenancy.IsOpenTo(class, namespace); open && class.DeletionTimestamp.IsZero() {
			made := cmp.Or(class.Spec.Source.Blueprint, &fleet.Blueprint{})
			spec.Classes = append(spec.Classes, fleet.OfferedClass{
				Name: class.Name, Description: class.Spec.Description, Tenancy: tenancy.Of(class), KubernetesVersions: class.Status.KubernetesVersions,
				MaxClaims: class.Spec.MaxClaimsPerNamespace, MaxClaimTTL: class.Spec.MaxClaimTTL, Extensions: tenancy.ExtensionTypes(class), Access: class.Spec.Access,
				Parameters: made.Parameters, ReclaimPolicy: made.ReclaimPolicy,
			})
		}
	}
	// Services take a whole shoot.
	if !slices.ContainsFunc(spec.Classes, func(class fleet.OfferedClass) bool { return class.Tenancy != fleet.TenancyShared }) {
		return spec, nil
	}
	for _, service := range c.Services {
		if service.Offers == nil {
			continue
		}
		items, err := service.Offers(ctx, c.Platform.Client)
		if err != nil {
			return spec, err
		}
		spec.Items = append(spec.Items, items...)
	}
	return spec, nil
}
