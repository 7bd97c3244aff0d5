package crossplane

import (
	"encoding/json"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type (
	crd        = apiextensionsv1.CustomResourceDefinition
	jsonSchema = apiextensionsv1.JSONSchemaProps
)

// qualifiedReference asks for a dotted host, a path, and a tag or digest.
const qualifiedReference = `^[^./]+([.][^./]+)+(/[^/:@]+)+(:[^:@]+|(:[^:@]+)?@sha256.+)$`

// builtinCRDs are small stand-ins for the CRDs that init applies. They have the
// real names, versions and defaults, and keep any other field.
func builtinCRDs(major int) []*crd {
	crds := []*crd{newCRD(runtimeConfigKind, "crossplane"), newCRD(imageConfigKind, "crossplane")}
	for _, k := range packageKinds {
		packages, revisions := newCRD(k, "crossplane", "pkg"), newCRD(k.revisions(), "crossplane", "pkgrev")
		version := &packages.Spec.Versions[0]
		version.Schema.OpenAPIV3Schema.Properties["spec"] = packageSchema(k, major)
		version.AdditionalPrinterColumns = []apiextensionsv1.CustomResourceColumnDefinition{
			{Name: "Installed", Type: "string", JSONPath: ".status.conditions[?(@.type=='Installed')].status"},
			{Name: "Healthy", Type: "string", JSONPath: ".status.conditions[?(@.type=='Healthy')].status"},
			{Name: "Package", Type: "string", JSONPath: ".spec.package"},
		}
		if k == functionKind {
			alsoServe(packages, "v1beta1")
			alsoServe(revisions, "v1beta1")
		}
		crds = append(crds, packages, revisions)
	}
	composites := newCRD(compositeDefinitionKind, "crossplane")
	composites.Spec.Names.ShortNames = []string{"xrd", "xrds"}
	if major >= 2 {
		alsoServe(composites, "v2")
		crds = append(crds, newCRD(managedDefinitionKind, "crossplane"))
	}
	return append(crds, composites)
}

func packageSchema(k kind, major int) jsonSchema {
	withDefault := func(schemaType, value string) jsonSchema {
		return jsonSchema{Type: schemaType, Default: &apiextensionsv1.JSON{Raw: json.RawMessage(value)}}
	}
	image := jsonSchema{Type: "string"}
	if major >= 2 {
		image.XValidations = apiextensionsv1.ValidationRules{{
			Rule:    "self.matches('" + qualifiedReference + "')",
			Message: "must be a fully qualified image name, with a registry, a repository, and a tag or digest",
		}}
	}
	spec := openObject()
	spec.Required = []string{"package"}
	spec.Properties = map[string]jsonSchema{
		"package":                     image,
		"packagePullPolicy":           withDefault("string", `"IfNotPresent"`),
		"revisionActivationPolicy":    withDefault("string", `"Automatic"`),
		"revisionHistoryLimit":        withDefault("integer", "1"),
		"skipDependencyResolution":    withDefault("boolean", "false"),
		"ignoreCrossplaneConstraints": withDefault("boolean", "false"),
		"packagePullSecrets": {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{
			Schema: &jsonSchema{Type: "object", Properties: map[string]jsonSchema{"name": {Type: "string"}}},
		}},
	}
	if k != configurationKind {
		ref := withDefault("object", `{"name":"default"}`)
		ref.Properties = map[string]jsonSchema{
			"apiVersion": withDefault("string", `"pkg.crossplane.io/v1beta1"`),
			"kind":       withDefault("string", `"DeploymentRuntimeConfig"`),
			"name":       {Type: "string"},
		}
		spec.Properties["runtimeConfigRef"] = ref
	}
	return spec
}

// newCRD defines a cluster-scoped kind with any spec and status.
func newCRD(k kind, categories ...string) *crd {
	return &crd{
		ObjectMeta: metav1.ObjectMeta{Name: k.resource().GroupResource().String()},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: k.group,
			Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{
				Kind: k.name, Plural: k.resource().Resource, Singular: strings.ToLower(k.name), Categories: categories,
			},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: k.version, Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &jsonSchema{
					Type: "object", Properties: map[string]jsonSchema{"spec": openObject(), "status": openObject()},
				}},
			}},
		},
	}
}

func alsoServe(c *crd, name string) {
	version := c.Spec.Versions[0]
	version.Name, version.Storage = name, false
	c.Spec.Versions = append(c.Spec.Versions, version)
}

func openObject() jsonSchema {
	return jsonSchema{Type: "object", XPreserveUnknownFields: new(true)}
}
