package metal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// ConsumerRef names a machine without its UID, which a move changes.
func ConsumerRef(machine types.NamespacedName) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: infrastructure.GroupVersion.String(), Kind: infrastructure.KindBareMetalMachine, Namespace: machine.Namespace, Name: machine.Name}
}

// Consumer returns the BareMetalMachine that holds a host. It is zero if none does, also if something else does.
func (h *BareMetalHost) Consumer() types.NamespacedName {
	ref := h.Spec.ConsumerRef
	if ref == nil || ref.Kind != infrastructure.KindBareMetalMachine || ref.GroupVersionKind().Group != infrastructure.GroupVersion.Group {
		return types.NamespacedName{}
	}
	return types.NamespacedName{Namespace: cmp.Or(ref.Namespace, h.Namespace), Name: ref.Name}
}

// IsBlank reports whether a host runs nothing that a consumer put there.
func (h *BareMetalHost) IsBlank() bool {
	return slices.Contains([]string{StateAvailable, stateReady, StateInspecting, StatePreparing, "unmanaged"}, h.Status.Provisioning.State)
}

// Wish is what a machine asks of a host.
//
// +kubebuilder:object:generate=false
type Wish struct {
	Machine  types.NamespacedName
	Selector labels.Selector
	// FailureDomain is empty for any. There is no falling back to another, which would hide the loss of spread.
	FailureDomain string
}

// Objection says why a host will not do, or is empty.
func (w Wish) Objection(host *BareMetalHost) string {
	has := func(annotation string) bool { return metav1.HasAnnotation(host.ObjectMeta, annotation) }
	switch state := host.Status.Provisioning.State; {
	case !w.Selector.Matches(labels.Set(host.Labels)):
		return "not selected"
	case w.FailureDomain != "" && host.Labels[LabelFailureDomain] != w.FailureDomain:
		return "in another failure domain"
	case host.Spec.ConsumerRef != nil, host.Spec.Image != nil, host.Spec.CustomDeploy != nil, host.Spec.ExternallyProvisioned:
		return "in use"
	case !host.DeletionTimestamp.IsZero():
		return "being deleted"
	case has(AnnotationPaused), has(AnnotationDetached):
		return "paused"
	case has(AnnotationUnhealthy), host.Status.ErrorMessage != "":
		return "unhealthy"
	case state != StateAvailable && state != stateReady:
		return "not available yet"
	}
	return ""
}

// Choose returns the host that a machine should ask for, or else a count of the hosts by what is wrong with them.
// Wanted holds the names of hosts that other machines are about to claim.
func (w Wish) Choose(hosts []BareMetalHost, wanted map[string]bool) (name, census string) {
	counts, best := map[string]int{}, ""
	for i := range hosts {
		host := &hosts[i]
		// Each machine has an order of its own, so that those made together seldom collide.
		switch objection, rank := w.Objection(host), names.Digest(w.Machine.String(), host.Name); {
		case host.Consumer() == w.Machine:
			return host.Name, ""
		case objection != "":
			counts[objection]++
		case wanted[host.Name]:
			counts["in use"]++
		case rank > best:
			name, best = host.Name, rank
		}
	}
	if name != "" {
		return name, ""
	}
	var parts []string
	for _, objection := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[objection], " ", objection))
	}
	return "", cmp.Or(strings.Join(parts, ", "), "there is none")
}

const maxAddresses = 32

// Addresses returns a host's, as Cluster API has them.
func (h *BareMetalHost) Addresses() (addresses []infrastructure.Address) {
	if name := h.Status.Hardware.Hostname; name != "" {
		addresses = append(addresses, infrastructure.Address{Type: "Hostname", Address: name}, infrastructure.Address{Type: "InternalDNS", Address: name})
	}
	for _, nic := range h.Status.Hardware.NICs {
		if address := (infrastructure.Address{Type: "InternalIP", Address: nic.IP}); nic.IP != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses[:min(len(addresses), maxAddresses)]
}
