package tenancy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
)

// Namespace holds the Shoots of imported clusters. No tenant may be given rights there.
const Namespace = "trellis-tenants"

// Labels of a ShootBinding, which repeat its spec.
const (
	LabelTenant = "fleet.trellis.dev/tenant"
	LabelClass  = "fleet.trellis.dev/class"
)

// Denial is what a class forbids, in words for the tenant.
type Denial string

func (d Denial) Error() string { return string(d) }

func deny(format string, args ...any) error { return Denial(fmt.Sprintf(format, args...)) }

func listed(offers []string) string { return cmp.Or(strings.Join(offers, ", "), "none") }

// IsOpenTo reports whether a namespace may claim a class. Kubernetes' own namespaces and the hub's never may.
func IsOpenTo(class *fleet.ShootClass, namespace metav1.Object) (bool, error) {
	name := namespace.GetName()
	if strings.HasPrefix(name, "kube-") || slices.Contains([]string{common.HubNamespace, Namespace, "trellis-onboarding"}, name) || namespace.GetLabels()[fleet.LabelInstance] != "" {
		return false, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(class.Spec.NamespaceSelector, &metav1.LabelSelector{}))
	if err != nil {
		return false, fmt.Errorf("spec.namespaceSelector: %w", err)
	}
	return selector.Matches(labels.Set(namespace.GetLabels())), nil
}

// Of says what a claim of a class gets.
func Of(class *fleet.ShootClass) fleet.Tenancy {
	switch pool := class.Spec.Source.Pool; {
	case class.Spec.Source.Blueprint != nil:
		return fleet.TenancyProvisioned
	case pool == nil:
		return fleet.TenancyImported
	case pool.Shared != nil:
		return fleet.TenancyShared
	}
	return fleet.TenancyExclusive
}

// ExtensionTypes lists those that a class offers.
func ExtensionTypes(class *fleet.ShootClass) (types []string) {
	for _, extension := range class.Spec.Extensions {
		types = append(types, extension.Type)
	}
	return types
}

// Extensions returns what a claim's binding should have. One that is on already stays as it is, whatever the class now says.
func Extensions(class *fleet.ShootClass, claim *fleet.ShootClaim, on []fleet.OfferedExtension) ([]fleet.OfferedExtension, error) {
	var wanted []fleet.OfferedExtension
	offers := slices.Concat(on, class.Spec.Extensions)
	for _, choice := range claim.Spec.Extensions {
		i := slices.IndexFunc(offers, func(offer fleet.OfferedExtension) bool { return offer.Type == choice.Type })
		if i < 0 {
			return nil, deny("class %s does not offer the extension %s; it offers %s", class.Name, choice.Type, listed(ExtensionTypes(class)))
		}
		wanted = append(wanted, *offers[i].DeepCopy())
	}
	return wanted, nil
}

// Variables returns those of a claim, if its class admits them.
func Variables(class *fleet.ShootClass, claim *fleet.ShootClaim) (fleet.Variables, error) {
	if _, err := blueprint.Admit(cmp.Or(class.Spec.Source.Blueprint, &fleet.Blueprint{}).Parameters, claim.Spec.Variables, nil); err != nil {
		return nil, deny("%v", err)
	}
	return claim.Spec.Variables, nil
}

const maxVariableLength = 253

// CheckVariableSizes keeps off the platform what no parameter could admit.
func CheckVariableSizes(variables fleet.Variables) error {
	for name, value := range variables {
		if max(len(name), len(value.String())) > maxVariableLength {
			return deny("spec.variables: a name or a value has over %d characters", maxVariableLength)
		}
	}
	return nil
}

// Expiry returns when something ends that began at start, or nil for never. The limit is also the default.
func Expiry(class *fleet.ShootClass, start time.Time, ttl, limit *metav1.Duration) (*metav1.Time, error) {
	switch ttl = cmp.Or(ttl, limit); {
	case ttl == nil:
		return nil, nil
	case limit != nil && ttl.Duration > limit.Duration:
		return nil, deny("the ttl %s is longer than the %s that class %s allows", ttl.Duration, limit.Duration, class.Name)
	}
	return &metav1.Time{Time: start.Add(ttl.Duration).Truncate(time.Second)}, nil
}

// Rights returns the spec of the AccessRequest for a claim, without its ttl.
func Rights(class *fleet.ShootClass, seat *fleet.Seat, claim *fleet.AccessClaim) (fleet.AccessRequestSpec, error) {
	policy, role := class.Spec.Access, claim.Spec.ClusterRole
	spec := fleet.AccessRequestSpec{
		ShootRef: seat.ShootRef.Reference, Credential: fleet.CredentialToken,
		RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: role, Namespace: seat.Namespace}},
	}
	switch people := claim.Spec.OIDC; {
	case !slices.Contains(policy.ClusterRoles, role):
		return spec, deny("class %s does not offer the ClusterRole %q; it offers %s", class.Name, role, listed(policy.ClusterRoles))
	case seat.Tenancy == fleet.TenancyShared && (role == "cluster-admin" || seat.Namespace == ""):
		// The class may have stopped sharing since this seat was taken.
		return spec, deny("the ClusterRole %s is not given on a shared shoot", role)
	case people == nil && policy.OIDC != nil && policy.OIDC.Tokens == fleet.TokensForbidden:
		return spec, deny("class %s gives no tokens; name users or groups in spec.oidc", class.Name)
	case people == nil:
		return spec, nil
	case policy.OIDC == nil:
		return spec, deny("class %s has no OIDC provider; leave spec.oidc out to get a token", class.Name)
	}
	spec.OIDC = &fleet.OIDCAccess{OIDCProvider: *policy.OIDC.OIDCProvider.DeepCopy(), People: fleet.People{
		Users: prefixed(policy.OIDC.UsernamePrefix, claim.Spec.OIDC.Users), Groups: prefixed(policy.OIDC.GroupsPrefix, claim.Spec.OIDC.Groups),
	}}
	for _, name := range slices.Concat(spec.OIDC.Users, spec.OIDC.Groups) {
		if strings.HasPrefix(name, "system:") || len(name) > maxNameLength {
			return spec, deny("with the class's prefix, %.80q is Kubernetes' own name, or over %d characters", name, maxNameLength)
		}
	}
	return spec, nil
}

const maxNameLength = 512

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}
