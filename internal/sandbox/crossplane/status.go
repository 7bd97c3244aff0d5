package crossplane

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const (
	conditionInstalled       = "Installed"
	conditionHealthy         = "Healthy"
	conditionRevisionHealthy = "RevisionHealthy"
	conditionRuntimeHealthy  = "RuntimeHealthy"
)

// unpackingStatus reports a failed pull. The identifier stays old, and on v1 so does Healthy.
func (c core) unpackingStatus(p *pkg, failure string) packageStatus {
	conditions := []metav1.Condition{{Type: conditionInstalled, Status: metav1.ConditionFalse, Reason: "UnpackingPackage", Message: failure}}
	if c.major >= 2 {
		conditions = append(conditions, health(conditionHealthy, failure))
	}
	status := p.Status
	status.Conditions = c.merge(p, status.Conditions, conditions...)
	return status
}

func (c core) installedStatus(p *pkg, current *revision) packageStatus {
	installed := metav1.Condition{Type: conditionInstalled, Status: metav1.ConditionTrue, Reason: "ActivePackageRevision"}
	if current.Spec.DesiredState != stateActive {
		installed.Status, installed.Reason, installed.Message = metav1.ConditionFalse, "InactivePackageRevision", "Package is inactive"
	}
	return packageStatus{
		Conditions:        c.merge(p, p.Status.Conditions, installed, packageHealth(current)),
		CurrentIdentifier: p.Spec.Package,
		CurrentRevision:   current.Name,
		ResolvedPackage:   p.Spec.Package,
	}
}

func packageHealth(r *revision) metav1.Condition {
	if len(r.Status.Conditions) == 0 {
		return metav1.Condition{Type: conditionHealthy, Status: metav1.ConditionUnknown, Reason: "UnknownPackageRevisionHealth"}
	}
	for _, condition := range r.Status.Conditions {
		if condition.Status != metav1.ConditionTrue {
			return health(conditionHealthy, "Package revision is unhealthy: "+condition.Message)
		}
	}
	return health(conditionHealthy, "")
}

// revisionConditions gives a revision's health. The obstacle is what keeps it from its objects, if anything.
func (c core) revisionConditions(k kind, r *revision, obstacle string) []metav1.Condition {
	var crash string
	if workloads.IsBroken(r.Spec.Image) {
		crash = fmt.Sprintf("cannot run %s: the sandbox fails every tag that contains \"broken\"", r.Spec.Image)
	}
	old := slices.Clone(r.Status.Conditions)
	if c.major == 1 {
		return c.merge(r, old, health(conditionHealthy, cmp.Or(obstacle, crash)))
	}
	meta.RemoveStatusCondition(&old, conditionHealthy) // from before an upgrade
	if k == configurationKind {
		return c.merge(r, old, health(conditionRevisionHealthy, cmp.Or(obstacle, crash)))
	}
	return c.merge(r, old, health(conditionRevisionHealthy, obstacle), health(conditionRuntimeHealthy, crash))
}

func health(conditionType, failure string) metav1.Condition {
	if failure != "" {
		return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: "UnhealthyPackageRevision", Message: failure}
	}
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: "HealthyPackageRevision"}
}

// merge sets conditions in a copy of old. Only v2 says which generation it saw.
func (c core) merge(obj metav1.Object, old []metav1.Condition, conditions ...metav1.Condition) []metav1.Condition {
	merged := slices.Clone(old)
	for _, condition := range conditions {
		if c.major >= 2 {
			condition.ObservedGeneration = obj.GetGeneration()
		}
		meta.SetStatusCondition(&merged, condition)
	}
	return merged
}
