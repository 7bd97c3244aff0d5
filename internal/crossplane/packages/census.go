package packages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Each of these has the name of the CRD that it stands for.
var definitionKinds = []string{"CustomResourceDefinition", "ManagedResourceDefinition", "CompositeResourceDefinition"}

// CRDs lists a shoot's CRDs without their schemas, of which a provider can have many megabytes.
func CRDs(ctx context.Context, shoot metadata.Interface) ([]metav1.PartialObjectMetadata, error) {
	crds, err := shoot.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing CRDs: %w", err)
	}
	return crds.Items, nil
}

// Defined returns the resources that would go with some revisions. Owners count too, as a revision's status can be lost.
func Defined(revisions []*Revision, crds []metav1.PartialObjectMetadata) []schema.GroupResource {
	listed, owners := sets.New[string](), sets.New[string]()
	for _, revision := range revisions {
		owners.Insert(revision.Kind + "/" + revision.Name)
		for _, ref := range revision.Status.ObjectRefs {
			if slices.Contains(definitionKinds, ref.Kind) {
				listed.Insert(ref.Name)
			}
		}
	}
	var resources []schema.GroupResource
	for _, crd := range crds {
		if listed.Has(crd.Name) || slices.ContainsFunc(crd.OwnerReferences, func(owner metav1.OwnerReference) bool { return owners.Has(owner.Kind + "/" + owner.Name) }) {
			resources = append(resources, schema.ParseGroupResource(crd.Name))
		}
	}
	return resources
}

// Census is what a shoot holds of some resources.
type Census struct {
	// Found has an entry such as "2 Bucket.s3.aws.upbound.io" for each kind that has objects.
	Found []string
	// Unknown names the resources that could not be counted, and Err is the first cause.
	Unknown []string
	Err     error
}

// Count counts objects in all namespaces. Discovery is fresh each time, since providers change what is served.
func Count(ctx context.Context, config *rest.Config, resources []schema.GroupResource) (Census, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return Census{}, err
	}
	mapper, err := apiutil.NewDynamicRESTMapper(config, httpClient)
	if err != nil {
		return Census{}, err
	}
	shoot, err := metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return Census{}, err
	}
	var census Census
	for _, resource := range resources {
		var count int64
		kind, err := mapper.KindFor(resource.WithVersion(""))
		if err == nil {
			count, err = countObjects(ctx, shoot.Resource(resource.WithVersion(kind.Version)))
		}
		switch {
		case err != nil:
			if census.Unknown = append(census.Unknown, resource.String()); census.Err == nil {
				census.Err = err
			}
		case count > 0:
			census.Found = append(census.Found, fmt.Sprintf("%d %s", count, kind.GroupKind()))
		}
	}
	return census, nil
}

func countObjects(ctx context.Context, objects metadata.ResourceInterface) (int64, error) {
	page, err := objects.List(ctx, metav1.ListOptions{Limit: 100})
	if err != nil {
		return 0, err
	}
	count := int64(len(page.Items))
	if page.RemainingItemCount != nil {
		count += *page.RemainingItemCount
	}
	return count, nil
}

// Some joins the first few of a list, and counts the rest.
func Some(all []string) string {
	const most = 8
	if len(all) <= most {
		return strings.Join(all, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
}
