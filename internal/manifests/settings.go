package manifests

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/values"
)

// Values are those that a Chart needs: the placeholders of its objects.
type Values struct {
	raw []byte
	// uses is empty for a chart that was stored.
	uses []use
}

// Settings returns the settings of a deployment's manifests with the values in them, or what would be wrong on every shoot.
func (v Values) Settings(spec *install.ControllerDeploymentSpec) (install.HelmSettings, error) {
	settings := *spec.Settings()
	if err := inputs.Validate(inputs.FieldManifests, settings, spec.Resources); err != nil {
		return settings, err
	}
	for _, use := range v.uses {
		if err := use.validate(spec.Resources); err != nil {
			return settings, err
		}
	}
	if string(v.raw) != "{}" {
		settings.Values = &apiextensionsv1.JSON{Raw: v.raw}
	}
	return settings, validate(inputs.FieldManifests, v.raw, spec.Resources)
}

// CheckPlaceholders is the part of Settings that needs no deployment, so it passes over those that read resources.
func (v Values) CheckPlaceholders() error {
	for _, use := range v.uses {
		if err := use.validate(nil); err != nil && use.reference.Root != values.RootResources {
			return err
		}
	}
	return nil
}

func (u use) validate(resources []install.NamedResource) error {
	alone, _ := json.Marshal(map[string]string{wholeValues: u.reference.String()}) // A map of texts always encodes.
	return validate(u.where, alone, resources)
}

// validate names where in place of the field values, which manifests do not have.
func validate(where string, raw []byte, resources []install.NamedResource) error {
	if err := inputs.Validate(inputs.FieldManifests, install.HelmSettings{Values: &apiextensionsv1.JSON{Raw: raw}}, resources); err != nil {
		return fmt.Errorf("%s: %w", where, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}
