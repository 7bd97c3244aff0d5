// Package rollout decides who moves next. It is pure: it reads and writes nothing.
//
// Plan works on plain targets and a policy, for any service. Advance applies it to a
// registration's installations, with the record of runs, rollbacks and joining shoots.
package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const (
	defaultDeadline = 10 * time.Minute
	defaultPercent  = 25
)

// Policy is a parsed RolloutPolicy. Its last wave selects every shoot.
type Policy struct {
	Waves     []Wave
	Deadline  time.Duration
	Tolerated int
	Rollback  bool
	// Sequential forbids skipping a minor version.
	Sequential bool
}

// Wave is a parsed wave.
type Wave struct {
	Name string
	// MaxUnavailable is nil for one target, and then 25% once any is healthy.
	MaxUnavailable *intstr.IntOrString
	Soak           time.Duration
	Manual         bool
	HelmTest       bool

	selector labels.Selector
}

// NewPolicy applies the defaults, also to nil. The error names the field.
func NewPolicy(spec *install.RolloutPolicy) (Policy, error) {
	spec = cmp.Or(spec, &install.RolloutPolicy{})
	policy := Policy{Deadline: defaultDeadline, Tolerated: int(spec.ToleratedFailures), Rollback: spec.OnFailure != install.FailureHalt}
	policy.Sequential = spec.MinorVersions == install.MinorVersionsSequential
	if spec.ProgressDeadline != nil {
		policy.Deadline = spec.ProgressDeadline.Duration
	}
	for i, wave := range spec.Waves {
		if i > 0 && policy.Waves[i-1].selector.Empty() {
			return Policy{}, fmt.Errorf("spec.rollout.waves[%s]: it can have no shoots, because %s before it has no shootSelector", wave.Name, spec.Waves[i-1].Name)
		}
		selector, err := metav1.LabelSelectorAsSelector(cmp.Or(wave.ShootSelector, &metav1.LabelSelector{}))
		if err != nil {
			return Policy{}, fmt.Errorf("spec.rollout.waves[%s].shootSelector: %w", wave.Name, err)
		}
		policy.Waves = append(policy.Waves, Wave{
			Name: wave.Name, MaxUnavailable: cmp.Or(wave.MaxUnavailable, spec.MaxUnavailable),
			Soak: cmp.Or(wave.Soak, &metav1.Duration{}).Duration, Manual: wave.Approval == install.ApprovalManual, HelmTest: wave.HelmTest, selector: selector,
		})
	}
	// No wave of a spec can have these names.
	if len(policy.Waves) == 0 {
		policy.Waves = []Wave{{Name: "(all)", MaxUnavailable: spec.MaxUnavailable, selector: labels.Everything()}}
	} else if !policy.Waves[len(policy.Waves)-1].selector.Empty() {
		policy.Waves = append(policy.Waves, Wave{Name: "(rest)", MaxUnavailable: spec.MaxUnavailable, selector: labels.Everything()})
	}
	return policy, nil
}

// WaveOf returns the index of the wave that a shoot with these labels belongs to.
func (p Policy) WaveOf(shootLabels map[string]string) int {
	return slices.IndexFunc(p.Waves, func(wave Wave) bool { return wave.selector.Matches(labels.Set(shootLabels)) })
}

// Limit returns how many of a wave of this size may be moving. Proven means that the change has been healthy somewhere.
func (w Wave) Limit(size int, proven bool) int {
	if w.MaxUnavailable == nil {
		if !proven {
			return 1
		}
		return max(size*defaultPercent/100, 1)
	}
	// What does not parse gives zero, and so the slowest pace.
	limit, _ := intstr.GetScaledValueFromIntOrPercent(w.MaxUnavailable, size, false)
	return max(limit, 1)
}
