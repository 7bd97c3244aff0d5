package tenancy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// Mark is the annotation by which a Shoot records a binding.
func Mark(binding string) string { return fleet.AnnotationTenantPrefix + binding }

// Holds reports whether a Shoot is the one that a binding has taken, and not a later one of that name.
func Holds(binding *fleet.ShootBinding, shoot *fleet.Shoot) bool {
	seat := binding.Spec.Seat
	switch {
	case seat == nil || shoot == nil || client.ObjectKeyFromObject(shoot) != seat.ShootRef.Key():
		return false
	case shoot.Annotations[Mark(binding.Name)] != "":
		return true
	}
	return seat.TakenAt != nil && seat.ClusterID != "" && seat.ClusterID == shoot.AcceptedClusterID() && !hasMovedOn(shoot, binding)
}

// hasMovedOn tells a binding that a backup has brought back from one whose Shoot has merely lost its mark.
func hasMovedOn(shoot *fleet.Shoot, binding *fleet.ShootBinding) bool {
	shares := binding.Spec.Seat.Tenancy == fleet.TenancyShared
	for _, other := range Marks(shoot) {
		if !shares || other != fleet.TenancyShared {
			return true
		}
	}
	// Only a shared seat leaves a release and its reservation in place.
	_, released := shoot.Annotations[fleet.AnnotationReleased]
	return released && (!shares || shoot.Annotations[fleet.AnnotationReservedFor] != binding.Spec.ClaimRef.Namespace)
}

// Marks returns the tenants that a Shoot itself records, by the name of their binding.
func Marks(shoot *fleet.Shoot) map[string]fleet.Tenancy {
	marks := map[string]fleet.Tenancy{}
	for key, value := range shoot.Annotations {
		if binding, found := strings.CutPrefix(key, fleet.AnnotationTenantPrefix); found {
			marks[binding] = fleet.Tenancy(value)
		}
	}
	return marks
}

// Host is a Shoot with its tenants.
type Host struct {
	Shoot *fleet.Shoot
	// Tenants are by the name of their binding.
	Tenants map[string]fleet.Tenancy
}

// NewHost counts both the Shoot's marks and the bindings that hold it, since a tool may have replaced its annotations.
func NewHost(shoot *fleet.Shoot, bindings []fleet.ShootBinding) Host {
	host := Host{Shoot: shoot, Tenants: Marks(shoot)}
	for i := range bindings {
		if binding := &bindings[i]; Holds(binding, shoot) {
			host.Tenants[binding.Name] = binding.Spec.Seat.Tenancy
		}
	}
	return host
}

// Pool is a parsed pool.
type Pool struct {
	Selector labels.Selector
	// Capacity is zero for a pool of whole shoots.
	Capacity int
}

// NewPool fails for a selector that does not parse.
func NewPool(spec *fleet.Pool) (Pool, error) {
	selector, err := metav1.LabelSelectorAsSelector(&spec.ShootSelector)
	if err != nil {
		return Pool{}, fmt.Errorf("spec.source.pool.shootSelector: %w", err)
	}
	return Pool{Selector: selector, Capacity: int(cmp.Or(spec.Shared, &fleet.Sharing{}).Capacity)}, nil
}

// Room returns how many more claims from a tenant's namespace a host takes now.
func (p Pool) Room(host Host, tenant string) int {
	shoot := host.Shoot
	_, released := shoot.Annotations[fleet.AnnotationReleased]
	reserved := shoot.Annotations[fleet.AnnotationReservedFor]
	switch {
	case !p.Selector.Matches(labels.Set(shoot.Labels)), !shoot.DeletionTimestamp.IsZero(), shoot.IsReadOnly(),
		!shoot.Status.IsTrue(common.ConditionReady, shoot.Generation),
		common.HasFlag(shoot, common.AnnotationPaused), common.HasFlag(shoot, fleet.AnnotationAbandon),
		reserved != "" && reserved != tenant, reserved == "" && released:
		return 0
	}
	for _, tenancy := range host.Tenants {
		if p.Capacity == 0 || tenancy != fleet.TenancyShared {
			return 0
		}
	}
	return max(max(p.Capacity, 1)-len(host.Tenants), 0)
}

// Choose returns the seat that a binding should ask for, or nil: on a shoot that has its mark already, else on one
// that is reserved for it, else on the least loaded.
func (p Pool) Choose(hosts []Host, claim fleet.ObjectKey) *fleet.Seat {
	if seat := p.Marked(hosts, claim); seat != nil {
		return seat
	}
	hosts = slices.DeleteFunc(slices.Clone(hosts), func(host Host) bool { return p.Room(host, claim.Namespace) == 0 })
	if len(hosts) == 0 {
		return nil
	}
	best := slices.MinFunc(hosts, func(a, b Host) int {
		return cmp.Or(
			cmp.Compare(b.Shoot.Annotations[fleet.AnnotationReservedFor], a.Shoot.Annotations[fleet.AnnotationReservedFor]),
			cmp.Compare(len(a.Tenants), len(b.Tenants)),
			cmp.Compare(a.Shoot.Namespace, b.Shoot.Namespace), cmp.Compare(a.Shoot.Name, b.Shoot.Name))
	}).Shoot
	return p.seat(best, claim)
}

// Marked returns the seat on a shoot that has a binding's mark, or nil.
func (p Pool) Marked(hosts []Host, claim fleet.ObjectKey) *fleet.Seat {
	mark := Mark(BindingKey(claim.Key()).Name)
	for _, host := range hosts {
		// The Shoot has been restored without the binding, and the tenant's things are there.
		if shoot := host.Shoot; shoot.Annotations[mark] == string(p.tenancy()) && shoot.DeletionTimestamp.IsZero() && !common.HasFlag(shoot, fleet.AnnotationAbandon) {
			return p.seat(shoot, claim)
		}
	}
	return nil
}

func (p Pool) tenancy() fleet.Tenancy {
	if p.Capacity > 0 {
		return fleet.TenancyShared
	}
	return fleet.TenancyExclusive
}

func (p Pool) seat(shoot *fleet.Shoot, claim fleet.ObjectKey) *fleet.Seat {
	seat := &fleet.Seat{ShootRef: fleet.ObjectKey{Namespace: shoot.Namespace, Reference: common.Reference{Name: shoot.Name}}, Tenancy: p.tenancy()}
	if seat.Tenancy == fleet.TenancyShared {
		seat.Namespace = names.Join("tenant", claim.Namespace, claim.Name)
	}
	return seat
}
