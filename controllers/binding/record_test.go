package binding

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestATenantCannotUndoAnOperatorsDisabling(t *testing.T) {
	shoot := &fleet.Shoot{}
	wanted := []fleet.OfferedExtension{{ExtensionChoice: fleet.ExtensionChoice{Type: "dns"}}, {ExtensionChoice: fleet.ExtensionChoice{Type: "logs"}}}
	setExtensions(shoot, wanted)
	shoot.Spec.Extensions[0].Disabled = true
	setExtensions(shoot, nil)
	if diff := cmp.Diff([]fleet.Extension{{Type: "dns", Disabled: true}}, shoot.Spec.Extensions); diff != "" {
		t.Errorf("turned off (-want +got):\n%s", diff)
	}
	setExtensions(shoot, wanted)
	if diff := cmp.Diff([]fleet.Extension{{Type: "dns", Disabled: true}, {Type: "logs"}}, shoot.Spec.Extensions); diff != "" {
		t.Errorf("turned on again (-want +got):\n%s", diff)
	}
}
