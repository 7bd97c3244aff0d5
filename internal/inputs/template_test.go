package inputs

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/values"
)

func TestValidateNamesTheField(t *testing.T) {
	half := `{"a":"` + strings.Repeat("x", values.MaxBytes/2) + `"}`
	badSelector := metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "env", Operator: "Near"}}}
	for _, row := range []struct {
		why, values string
		override    install.Override
		want        []string
	}{
		{"an unfinished placeholder", `{"a":"${shoot.name"}`, install.Override{}, []string{"spec.helm.values", "no closing }"}},
		{"an undeclared resource", `{}`, install.Override{Values: *raw(`{"a":"${resources.none.key}"}`)}, []string{"spec.helm.overrides[0].values", `no entry "none"`}},
		{"a field that no Shoot has", `{"a":"${shoot.lables.x}"}`, install.Override{}, []string{"spec.helm.values", `no field "lables"`}},
		{"a field that no extension has", `{"a":"${extension.config.x}"}`, install.Override{}, []string{"spec.helm.values", `no field "config"`}},
		{"a bad selector", `{}`, install.Override{ShootSelector: badSelector}, []string{"spec.helm.overrides[0].shootSelector", "Near"}},
		{"the limit is for all together", half, install.Override{Values: *raw(half)}, []string{"spec.helm.overrides[0].values", "256 KiB"}},
	} {
		t.Run(row.why, func(t *testing.T) {
			err := Validate(FieldHelm, install.HelmSettings{Values: raw(row.values), Overrides: []install.Override{row.override}}, nil)
			for _, want := range row.want {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q in it", err, want)
				}
			}
		})
	}
}
