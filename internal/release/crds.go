package release

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const (
	crdKind          = "CustomResourceDefinition"
	establishTimeout = time.Minute
)

func isCRD(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind() == apiextensionsv1.Kind(crdKind)
}

// loadCRDs reads the crds folders of the chart and its enabled subcharts. Templates see
// their kinds in Capabilities, as under Helm, though nothing is applied until the chart has rendered.
func (o *operation) loadCRDs(content Content) error {
	chart := content.Chart.Chart()
	if len(chart.CRDObjects()) == 0 {
		return nil
	}
	if err := chartutil.ProcessDependencies(chart, content.Values); err != nil {
		return err
	}
	var parsed []*unstructured.Unstructured
	for _, file := range chart.CRDObjects() {
		objects, err := o.engine.parseCRDFile(file.File.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Filename, err)
		}
		parsed = append(parsed, objects...)
	}
	o.catalog = o.catalog.with(kindsDefinedBy(parsed))
	var err error
	o.crds, err = o.catalog.placeAll(parsed, o.release.Namespace)
	return err
}

// parseCRDFile parses each file once, since CRDs can be megabytes of YAML. It keeps JSON, which is far smaller than objects.
func (e *Engine) parseCRDFile(data []byte) ([]*unstructured.Unstructured, error) {
	key := maphash.Bytes(e.seed, data)
	if cached, found := e.crdFiles.Get(key); found {
		documents, _ := cached.([][]byte)
		objects := make([]*unstructured.Unstructured, len(documents))
		for i, document := range documents {
			objects[i] = &unstructured.Unstructured{}
			if err := objects[i].UnmarshalJSON(document); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, err
	}
	objects, err := parse(string(text))
	if err != nil {
		return nil, err
	}
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		if documents[i], err = object.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	e.crdFiles.Add(key, documents)
	return objects, nil
}

// kindsDefinedBy reads only a few fields of each CRD, to spare converting its schema. The server checks the rest.
func kindsDefinedBy(objects []*unstructured.Unstructured) []*meta.RESTMapping {
	var mappings []*meta.RESTMapping
	for _, crd := range objects {
		if !isCRD(crd) {
			continue
		}
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(crd.Object, path...)
			return value
		}
		for _, version := range versionsOf(crd) {
			if name, _ := version["name"].(string); version["served"] == true {
				kind := schema.GroupVersionKind{Group: text("spec", "group"), Version: name, Kind: text("spec", "names", "kind")}
				mappings = append(mappings, newMapping(kind, text("spec", "names", "plural"), text("spec", "scope") == string(apiextensionsv1.NamespaceScoped)))
			}
		}
	}
	return mappings
}

func versionsOf(crd *unstructured.Unstructured) (versions []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	entries, _ := field.([]any)
	for _, entry := range entries {
		version, _ := entry.(map[string]any)
		versions = append(versions, version)
	}
	return versions
}

// applyCRDs applies and awaits the chart's CRDs, from its crds folders and among its objects.
func (o *operation) applyCRDs(objects []Object) error {
	templated := slices.DeleteFunc(slices.Clone(objects), func(object Object) bool { return !isCRD(object.Unstructured) })
	if err := o.applyAll(templated, o.update); err != nil {
		return err
	}
	return o.applyAll(o.crds, func(crd Object) (*unstructured.Unstructured, error) {
		live, err := o.converge(o.ctx, o.release, crd, drift.Options{Ignore: o.settings.Ignore, Upgrade: true}, false)
		if CauseOf(err) == Conflict {
			// Charts often bundle a CRD for convenience that another release really maintains.
			return crd.Unstructured, nil
		}
		return live, err
	})
}

func (o *operation) awaitEstablished(crd Object) (established *unstructured.Unstructured, err error) {
	err = o.await(crd.ID(), establishTimeout, ApplyFailed, func(live *unstructured.Unstructured) (bool, error) {
		if established = live; live == nil {
			return false, errors.New("it was deleted")
		}
		typed := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"status": live.Object["status"]}, typed); err != nil {
			return false, err
		}
		if names := apihelpers.FindCRDCondition(typed, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
			return false, errors.New(names.Message)
		}
		return apihelpers.IsCRDConditionTrue(typed, apiextensionsv1.Established), nil
	})
	return established, err
}
