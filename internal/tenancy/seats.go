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
	return seat != nil && shoot != nil && client.ObjectKeyFromObject(shoot) == seat.ShootRef.Key() &&
		(shoot.Annotations[Mark(binding.Name)] != "" || seat.TakenAt != nil && seat.ClusterID != "" && seat.ClusterID == shoot.AcceptedClusterID())
}

// Host is a Shoot with its tenants.
type Host struct {
	Shoot *fleet.Shoot
	// Tenants are by the name of their binding.
	Tenants map[string]fleet.Tenancy
}

// NewHost counts both the Shoot's marks and the bindings that hold it, since a tool may have replaced its annotations.
func NewHost(shoot *fleet.Shoot, bindings []fleet.ShootBinding) Host {
	host := Host{Shoot: shoot, Tenants: map[string]fleet.Tenancy{}}
	for key, value := range shoot.Annotations {
		if binding, found := strings.CutPrefix(key, fleet.AnnotationTenantPrefix); found {
			host.Tenants[binding] = fleet.Tenancy(value)
		}
	}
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
	case !p.Selector.Matches(labels.Set(shoot.Labels)), !shoot.DeletionTimestamp.IsZero(),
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

// Choose returns the seat that a binding should ask for, or nil: on a shoot that is reserved for it, else on the least loaded.
func (p Pool) Choose(hosts []Host, claim fleet.ObjectKey) *fleet.Seat {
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
	seat := &fleet.Seat{ShootRef: fleet.ObjectKey{Namespace: best.Namespace, Reference: common.Reference{Name: best.Name}}, Tenancy: fleet.TenancyExclusive}
	if p.Capacity > 0 {
		seat.Tenancy, seat.Namespace = fleet.TenancyShared, names.Join("tenant", claim.Namespace, claim.Name)
	}
	return seat
}
