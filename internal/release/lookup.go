package release

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// lookup is Helm's template function, over the catalog rather than a discovery request for each call.
func (o *operation) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	nothing := map[string]any{}
	mapping, err := o.catalog.mapping(schema.FromAPIVersionAndKind(apiVersion, kind))
	if CauseOf(err) == MissingKind && o.catalog.capabilities.APIVersions.Has(apiVersion) {
		return nothing, nil
	} else if err != nil {
		return nothing, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	objects := o.resource(ObjectID{Resource: mapping.Resource, Namespace: namespace})
	if name == "" {
		list, err := objects.List(o.ctx, metav1.ListOptions{})
		if err != nil {
			return nothing, client.IgnoreNotFound(err)
		}
		return list.UnstructuredContent(), nil
	}
	object, err := objects.Get(o.ctx, name, metav1.GetOptions{})
	if err != nil {
		return nothing, client.IgnoreNotFound(err)
	}
	return object.Object, nil
}
