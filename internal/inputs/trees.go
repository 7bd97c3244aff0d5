package inputs

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/values"
)

// rootFields lists all that trees can put directly below a root.
var rootFields = map[values.Root][]string{
	values.RootShoot:     {"name", "namespace", "labels", "annotations", "vars", "provider", "networking"},
	values.RootExtension: {"type", "providerConfig"},
}

// trees returns what ${shoot.…} and ${extension.…} can name.
func trees(shoot *fleet.Shoot, extensionType string) (shootTree, extensionTree map[string]any, err error) {
	shootTree = map[string]any{"name": shoot.Name, "namespace": shoot.Namespace, "labels": shoot.Labels, "annotations": shoot.Annotations}
	if shootTree["vars"], err = parseJSON(shoot.Spec.Vars); err != nil {
		return nil, nil, fmt.Errorf("the Shoot's spec.vars: %w", err)
	}
	for name, component := range map[string]*fleet.Component{"provider": shoot.Spec.Provider, "networking": shoot.Spec.Networking} {
		if component != nil {
			shootTree[name] = map[string]any{"type": component.Type}
		}
	}
	if extensionType == "" {
		return shootTree, nil, nil
	}
	var config *apiextensionsv1.JSON
	for _, extension := range shoot.Spec.Extensions {
		if extension.Type == extensionType {
			config = extension.ProviderConfig
		}
	}
	extensionTree = map[string]any{"type": extensionType}
	if extensionTree["providerConfig"], err = parseJSON(config); err != nil {
		return nil, nil, fmt.Errorf("the Shoot's spec.extensions[%s].providerConfig: %w", extensionType, err)
	}
	return shootTree, extensionTree, nil
}

func parseJSON(object *apiextensionsv1.JSON) (map[string]any, error) {
	if object == nil {
		return map[string]any{}, nil
	}
	return values.Parse(object.Raw)
}
