package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// forbidden are fields that a kind has from a shared type, and that its rules refuse.
var forbidden = []string{
	"ControllerDeployment.spec.manifests.values", "ControllerDeployment.spec.manifests.overrides[].values", "ControllerDeployment.spec.manifests.overrides[].chart",
	"BareMetalMachineTemplate.spec.template.spec.host", "BareMetalMachineTemplate.spec.template.spec.providerID",
}

func TestSnapshotObjectsOpenWhole(t *testing.T) {
	write := func(t *testing.T, s Snapshot) {
		s.WriteObjects(t, ObjectsFile, samples(t)...)
		for _, path := range unfilled(definitions(t), s.Objects(t, ObjectsFile)) {
			t.Errorf("no object has %s: give it a seed in testdata/samples.yaml", path)
		}
	}
	Each(t, testdata, write, func(t *testing.T, s Snapshot) {
		for _, object := range s.Objects(t, ObjectsFile) {
			for _, check := range []func(*testing.T, *unstructured.Unstructured) error{survivesItsType, survivesTheServer} {
				if err := check(t, object); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestEveryKindHasStoredObjects(t *testing.T) {
	newest := Newest(t, testdata)
	for _, name := range unsampled(definitions(t), newest.Objects(t, ObjectsFile)) {
		t.Errorf("%s has no object of %s: run `make snapshot VERSION=…` with the coming release's version", newest.Version(), name)
	}
}

func survivesItsType(_ *testing.T, object *unstructured.Unstructured) error {
	typed, err := Decode(object)
	if err != nil {
		return err
	}
	again, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return err
	}
	return whole(object, again, "its Go type")
}

func survivesTheServer(t *testing.T, object *unstructured.Unstructured) error {
	live, err := restore(t, admin, object)
	if err != nil {
		return err
	}
	live.SetUID(object.GetUID())
	live.SetCreationTimestamp(object.GetCreationTimestamp())
	return whole(object, live.Object, "the API server")
}

// whole allows for more than was stored, since a later field may have a default.
func whole(stored *unstructured.Unstructured, returned map[string]any, by string) error {
	has := leaves(returned)
	var lost []string
	for path, value := range leaves(stored.Object) {
		if has[path] != value {
			lost = append(lost, path)
		}
	}
	if slices.Sort(lost); len(lost) > 0 {
		return fmt.Errorf("%s loses or changes %s of %s", by, strings.Join(lost, ", "), describe(stored))
	}
	return nil
}

// leaves flattens JSON. An object counts too, since an empty one can mean something, and so does a list's length.
func leaves(root map[string]any) map[string]string {
	found := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			found[path] = "an object"
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			found[path] = fmt.Sprint("a list of ", len(value))
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			found[path] = fmt.Sprintf("%#v", value)
		}
	}
	walk("", root)
	return found
}

func objectsOf(crd *definition, version string, all []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(all), func(object *unstructured.Unstructured) bool {
		return object.GetAPIVersion() != crd.Spec.Group+"/"+version || object.GetKind() != crd.Spec.Names.Kind
	})
}

func unsampled(all []*definition, objects []*unstructured.Unstructured) (names []string) {
	for _, crd := range all {
		for _, version := range crd.Spec.Versions {
			if len(objectsOf(crd, version.Name, objects)) == 0 {
				names = append(names, crd.Name+"/"+version.Name)
			}
		}
	}
	return names
}

// unfilled returns the outermost fields that no object has.
func unfilled(all []*definition, objects []*unstructured.Unstructured) (paths []string) {
	var walk func(path string, field schema, values []any)
	walk = func(path string, field schema, values []any) {
		if len(values) == 0 {
			if !slices.Contains(forbidden, path) {
				paths = append(paths, path)
			}
			return
		}
		var items []any
		children := map[string][]any{}
		for _, value := range values {
			list, _ := value.([]any)
			items = append(items, list...)
			object, _ := value.(map[string]any)
			for name, child := range object {
				children[name] = append(children[name], child)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(field.Properties)) {
			walk(path+"."+name, field.Properties[name], children[name])
		}
		if field.Items != nil {
			walk(path+"[]", *field.Items.Schema, items)
		}
	}
	for _, crd := range all {
		for _, version := range crd.Spec.Versions {
			var values []any
			for _, object := range objectsOf(crd, version.Name, objects) {
				values = append(values, object.Object)
			}
			walk(crd.Spec.Names.Kind, *version.Schema.OpenAPIV3Schema, values)
		}
	}
	return paths
}

// Each row is an object that an earlier release might have stored, had the present one broken its promise.
func TestTheObjectCheckNoticesALoss(t *testing.T) {
	for _, row := range []struct{ why, rest, byType, byServer string }{
		{"a field that is gone", "zone: a}", `unknown field "spec.zone"`, `unknown field "spec.zone"`},
		{"a field of status that is gone", "}, status: {zone: a}", `unknown field "status.zone"`, `unknown field "status.zone"`},
		{"a field of another type", "provider: aws}", "cannot restore struct", "must be of type object"},
		{"a value that is refused", "trust: Nobody}", "", "Unsupported value"},
		{"a value that the type drops", "}, status: {kubernetesVersion: ''}", "loses or changes .status, .status.kubernetesVersion", ""},
		{"a value that the server drops", "vars: null}", "loses or changes .spec.vars", "loses or changes .spec.vars"},
	} {
		t.Run(row.why, func(t *testing.T) {
			object := parseObjects(t, []byte("{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {namespace: default, name: old}, spec: {connection: {spoke: {}}, "+row.rest+"}"))[0]
			wantError(t, "the type", survivesItsType(t, object), row.byType)
			wantError(t, "the server", survivesTheServer(t, object), row.byServer)
		})
	}
}

func TestTheObjectCheckNoticesAGap(t *testing.T) {
	all := definitions(t)
	shoots := slices.DeleteFunc(slices.Clone(all), func(crd *definition) bool { return crd.Spec.Names.Kind != "Shoot" })
	s := Snapshot(t.TempDir())
	objects := samples(t)
	for _, object := range objects {
		if shoot, is := object.(*fleet.Shoot); is {
			shoot.Spec.Extensions[0].CredentialsRef = nil
		}
	}
	s.WriteObjects(t, ObjectsFile, objects...)
	stored := s.Objects(t, ObjectsFile)
	if got := unfilled(shoots, stored); !slices.Equal(got, []string{"Shoot.spec.extensions[].credentialsRef"}) {
		t.Errorf("unfilled are %q", got)
	}
	stored = slices.DeleteFunc(stored, func(object *unstructured.Unstructured) bool {
		return object.GetKind() == "Extension" && strings.HasPrefix(object.GetAPIVersion(), "bosh.")
	})
	if got := unsampled(all, stored); !slices.Equal(got, []string{"extensions.bosh.trellis.dev/v1alpha1"}) {
		t.Errorf("without objects are %q", got)
	}
}
