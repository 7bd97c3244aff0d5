package blueprint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/capiyaml"
)

// The variables that the hub sets.
const (
	variableName      = "CLUSTER_NAME"
	variableNamespace = "NAMESPACE"
)

const (
	sourceName = "template"
	maxObjects = 256
)

// Kinds of Cluster API's.
var (
	ClusterKind = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: clusterv1.ClusterKind}
	ClassKind   = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: clusterv1.ClusterClassKind}
)

// Render returns the objects of an instance's cluster, the templates first. They are untyped, since a provider's kinds can be any.
func Render(instance *fleet.BlueprintInstance) ([]*unstructured.Unstructured, error) {
	parser, err := newParser(variablesOf(instance))
	if err != nil {
		return nil, err
	}
	r := &rendering{name: instance.Name}
	if err := parser.Parse(r, capiyaml.Source{Name: sourceName, Data: []byte(instance.Spec.Recipe.Template)}); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	nameTemplatesByContent(r.objects)
	rest := slices.DeleteFunc(slices.Clone(r.objects), IsTemplate)
	return append(slices.DeleteFunc(r.objects, func(o *unstructured.Unstructured) bool { return !IsTemplate(o) }), rest...), nil
}

// variablesOf lets a cluster's slot and the hub have the last word, whatever a later recipe says.
func variablesOf(instance *fleet.BlueprintInstance) map[string]string {
	spec, all := instance.Spec, fleet.Variables{}
	maps.Copy(all, spec.Recipe.Variables)
	for _, p := range spec.Recipe.Parameters {
		all[p.Name] = p.Default
		if value, given := spec.Values[p.Name]; given {
			all[p.Name] = value
		}
	}
	if spec.Slot != nil {
		maps.Copy(all, spec.Slot.Variables)
	}
	texts := map[string]string{}
	for name, value := range all {
		texts[name] = value.String()
	}
	texts[variableName], texts[variableNamespace] = instance.Name, instance.Name
	return texts
}

// rendering wraps both of capiyaml's builders, for their problems.
type rendering struct {
	name    string
	objects []*unstructured.Unstructured
}

func (r *rendering) BuildFromParsed(lookup *capiyaml.ObjectLookup) error {
	errs := []error{new(capiyaml.ControlPlaneBuilder[untyped, untyped]).BuildFromParsed(lookup), new(capiyaml.WorkersBuilder[untyped]).BuildFromParsed(lookup)}
	if clusters, all := len(lookup.OfKind(ClusterKind)), len(lookup.All()); clusters != 1 || all > maxObjects {
		errs = append(errs, fmt.Errorf("%s: it must have one Cluster and at most %d objects, and has %d and %d", sourceName, maxObjects, clusters, all))
	}
	for _, document := range lookup.All() {
		errs = append(errs, r.add(document))
	}
	return errors.Join(errs...)
}

func (r *rendering) add(d *capiyaml.Document) error {
	switch kind := d.Key.GroupKind(); {
	case d.Key.Namespace != "" && d.Key.Namespace != r.name:
		return d.Problem(capiyaml.ReasonInvalid, "leave it out, or write ${"+variableNamespace+"}", "metadata", "namespace")
	case kind == ClusterKind && d.Key.Name != r.name:
		return d.Problem(capiyaml.ReasonInvalid, "it must be ${"+variableName+"}", "metadata", "name")
	case kind == schema.GroupKind{Kind: "Secret"}:
		return d.Problem(capiyaml.ReasonInvalid, "whoever reads the class would see it; create it in the hub's namespace, and name it in secretRefs", "kind")
	}
	object, err := d.Unstructured()
	if err != nil {
		return err
	}
	object.SetNamespace(r.name)
	// The Shoot is the claim's to make, not discovery's.
	unstructured.RemoveNestedField(object.Object, "metadata", "labels", fleet.LabelRegister)
	unstructured.RemoveNestedField(object.Object, "status")
	r.objects = append(r.objects, object)
	return nil
}
