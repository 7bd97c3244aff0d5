package overview

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// needsHelp holds the reasons of DemandServed that do not pass by themselves.
var needsHelp = []string{"Unserved", "SecondPrimary", "Conflict", "DependencyMissing", "DependencyCycle"}

// addDemand reports the conditions that a Shoot's Ready leaves out, unless an install has said the same.
func (o *Overview) addDemand(shoot *fleet.Shoot) {
	key := client.ObjectKeyFromObject(shoot).String()
	for _, conditionType := range []string{fleet.ConditionDemandServed, fleet.ConditionExtensionsReady} {
		condition := shoot.Status.Current(conditionType, shoot.Generation)
		if condition == nil || condition.Status == metav1.ConditionTrue ||
			slices.ContainsFunc(o.Problems, func(p Problem) bool { return p.Shoot == key && p.Message == condition.Message }) {
			continue
		}
		verdict := state.Verdict{State: state.Progressing, Reason: condition.Reason, Message: condition.Message}
		if conditionType == fleet.ConditionDemandServed && slices.Contains(needsHelp, condition.Reason) {
			verdict.State = state.Failed
		}
		o.Problems = append(o.Problems, Problem{Shoot: key, Condition: conditionType, Verdict: verdict})
	}
}

// addBackups reports the buckets and entries of the shoots shown and, if no selector hides any, of those that do not exist.
func (o *Overview) addBackups(from *objects, shown map[string]bool) {
	add := func(kind string, object state.Object, spec install.BackupLifecycle) {
		shoot := object.GetNamespace() + "/" + spec.ShootRef.Name
		if verdict := state.Of(object); verdict.State != state.Ready && (shown[shoot] || !from.filtered) {
			o.Problems = append(o.Problems, Problem{Shoot: shoot, Object: kind + "/" + object.GetName(), Verdict: verdict})
		}
	}
	for i := range from.buckets.Items {
		add(extensions.KindBackupBucket, &from.buckets.Items[i], from.buckets.Items[i].Spec.BackupLifecycle)
	}
	for i := range from.entries.Items {
		add(extensions.KindBackupEntry, &from.entries.Items[i], from.entries.Items[i].Spec.BackupLifecycle)
	}
}
