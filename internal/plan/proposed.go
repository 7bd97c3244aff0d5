package plan

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Proposed puts a spec into the form that a Plan holds.
func Proposed[T install.ControllerRegistrationSpec | install.ControllerDeploymentSpec](name string, spec T) install.ProposedObject {
	// API types always encode.
	raw, _ := json.Marshal(spec)
	return install.ProposedObject{Reference: common.Reference{Name: name}, Spec: apiextensionsv1.JSON{Raw: raw}}
}
