package hardware

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/metal"
)

// CRD returns a definition of BareMetalHost that validates nothing.
func CRD() *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "baremetalhosts." + metal.GroupVersion.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: metal.GroupVersion.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "BareMetalHost", Plural: "baremetalhosts", ShortNames: []string{"bmh"}},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: metal.GroupVersion.Version, Served: true, Storage: true,
				Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				AdditionalPrinterColumns: []apiextensionsv1.CustomResourceColumnDefinition{
					{Name: "State", Type: "string", JSONPath: ".status.provisioning.state"},
					{Name: "Consumer", Type: "string", JSONPath: ".spec.consumerRef.name"},
					{Name: "Error", Type: "string", JSONPath: ".status.errorMessage"},
				},
			}},
		},
	}
}
