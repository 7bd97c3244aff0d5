package manifest

import (
	"fmt"
	"slices"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

type variable struct {
	Name    string            `json:"name"`
	Type    bosh.VariableType `json:"type"`
	Options *certificate      `json:"options,omitempty"`
}

type certificate struct {
	CommonName       string   `json:"common_name,omitempty"`
	AlternativeNames []string `json:"alternative_names,omitempty"`
	IsCA             bool     `json:"is_ca,omitempty"`
	CA               string   `json:"ca,omitempty"`
	ExtendedKeyUsage []string `json:"extended_key_usage,omitempty"`
}

func variables(specs []bosh.Variable) (all []variable, err error) {
	for i, spec := range specs {
		next, path := variable{Name: spec.Name, Type: spec.Type}, fmt.Sprintf("spec.variables[%d].options", i)
		if options := spec.Options; options != nil {
			for _, text := range append([]string{options.CommonName}, options.AlternativeNames...) {
				if err := checkText(path, text, false); err != nil {
					return nil, err
				}
			}
			signed := slices.ContainsFunc(all, func(v variable) bool { return v.Name == options.CA && v.Options != nil && v.Options.IsCA })
			if !signed && (options.CA != "" || !options.IsCA) {
				return nil, fmt.Errorf("%s.ca must name an earlier variable that has isCA", path)
			}
			next.Options = new(certificate(*options))
		}
		all = append(all, next)
	}
	return all, nil
}
