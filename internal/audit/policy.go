package audit

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// +kubebuilder:rbac:roleName=platform,groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,resourceNames=trellis-requester,verbs=get
// +kubebuilder:rbac:roleName=onboarding,groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,resourceNames=trellis-requester,verbs=get

// policyName is that of the admission policy, and of its binding.
const policyName = "trellis-requester"

//go:embed policy.yaml
var policyFile string

// Policy returns the admission policy that ties requesters to callers, and its binding.
func Policy() ([]client.Object, error) {
	policy, binding := &admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}
	first, second, _ := strings.Cut(policyFile, "\n---\n")
	return []client.Object{policy, binding}, errors.Join(yaml.UnmarshalStrict([]byte(first), policy), yaml.UnmarshalStrict([]byte(second), binding))
}

// enforced reports whether a cluster has had the policy since a time. One that the hub may not see counts as missing.
func enforced(ctx context.Context, live client.Reader, since metav1.Time) (bool, error) {
	policy, binding := &admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}
	for _, object := range []client.Object{binding, policy} {
		switch err := live.Get(ctx, client.ObjectKey{Name: policyName}, object); {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err), meta.IsNoMatchError(err):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("reading the admission policy %s: %w", policyName, err)
		case object.GetCreationTimestamp().After(since.Time):
			return false, nil
		}
	}
	// A binding that only warns, or leaves objects out, proves nothing.
	spec := binding.Spec
	return spec.PolicyName == policyName && spec.MatchResources == nil && slices.Contains(spec.ValidationActions, admissionv1.Deny), nil
}
