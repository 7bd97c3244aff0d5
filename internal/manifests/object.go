package manifests

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

var (
	apiVersionPattern = regexp.MustCompile(`^(?:([a-z0-9.-]+)/)?[a-z0-9-]+$`)
	kindPattern       = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,62}$`)
)

// locator says where a field is written, as "app.yaml: line 3".
type locator func(path ...string) string

func locate(file string, document yamlfile.Document) locator {
	return func(path ...string) string { return fmt.Sprintf("%s: line %d", file, document.Line(path...)) }
}

func (l locator) below(prefix ...string) locator {
	return func(path ...string) string { return l(slices.Concat(prefix, path)...) }
}

// index is the step of a path that names an item of a list.
func index(i int) string { return "[" + strconv.Itoa(i) + "]" }

type identity struct{ group, kind, namespace, name string }

func (id identity) String() string {
	if id.namespace == "" {
		return id.kind + " " + id.name
	}
	return id.kind + " " + id.namespace + "/" + id.name
}

func (id identity) isCore(kind string) bool { return id.group == "" && id.kind == kind }

// object can be of any kind, so its fields are a tree of what JSON decodes to.
type object struct {
	identity
	fields map[string]any
	where  locator
}

// newObject finds what would fail on every shoot alike. The API server checks the rest.
func newObject(fields map[string]any, where locator) (*object, error) {
	o := &object{fields: fields, where: where}
	apiVersion, _ := fields["apiVersion"].(string)
	version := apiVersionPattern.FindStringSubmatch(apiVersion)
	if version == nil {
		return nil, fmt.Errorf("%s: an object needs an apiVersion such as v1 or apps/v1", where("apiVersion"))
	}
	o.group = version[1]
	if o.kind, _ = fields["kind"].(string); !kindPattern.MatchString(o.kind) {
		return nil, fmt.Errorf("%s: an object needs a kind such as ConfigMap", where("kind"))
	}
	if o.group == "kustomize.config.k8s.io" {
		return nil, fmt.Errorf("%s: a %s is not an object for a cluster: give `trellis install` the folder of its kustomization.yaml", where("kind"), o.kind)
	}
	metadata, _ := fields["metadata"].(map[string]any)
	if o.name, _ = metadata["name"].(string); o.name == "" {
		return nil, fmt.Errorf("%s: the %s needs a metadata.name that is text; generateName cannot take its place", where("metadata", "name"), o.kind)
	}
	var isText bool
	if o.namespace, isText = metadata["namespace"].(string); !isText && metadata["namespace"] != nil {
		return nil, o.fault([]string{"metadata", "namespace"}, "metadata.namespace must be text: put it in quotes")
	}
	o.dropServerFields(metadata)
	for _, field := range []string{"labels", "annotations"} {
		if err := o.checkTexts(metadata[field], "metadata", field); err != nil {
			return nil, err
		}
	}
	if o.isCore("Secret") || o.isCore("ConfigMap") {
		for _, field := range []string{"data", "stringData", "binaryData"} {
			if err := o.checkTexts(fields[field], field); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

func (o *object) fault(path []string, format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", o.where(path...), o.identity, fmt.Errorf(format, args...))
}

// checkTexts accepts a map of texts, or a text, which may be a placeholder for one.
func (o *object) checkTexts(field any, path ...string) error {
	entries, _ := field.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if _, isText := entries[key].(string); !isText && entries[key] != nil {
			return o.fault(append(path, key), "the value of %s must be text: put it in quotes", key)
		}
	}
	return nil
}

// dropServerFields makes the output of kubectl get fit for other clusters.
func (o *object) dropServerFields(metadata map[string]any) {
	if metadata["uid"] != nil || metadata["resourceVersion"] != nil {
		delete(o.fields, "status")
		// Elsewhere no owner has these UIDs, so the garbage collector would delete the object.
		delete(metadata, "ownerReferences")
	}
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields"} {
		delete(metadata, field)
	}
	if annotations, isMap := metadata["annotations"].(map[string]any); isMap {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		delete(annotations, "deployment.kubernetes.io/revision")
		if len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
}
