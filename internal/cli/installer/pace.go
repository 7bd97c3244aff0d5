package installer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// rolloutPolicy returns the fields of spec.rollout that the flags set, or nil for none.
func (o *Options) rolloutPolicy() (*install.RolloutPolicy, error) {
	if o.MaxUnavailable == nil && o.ProgressDeadline == nil {
		return nil, nil
	}
	policy := &install.RolloutPolicy{}
	if o.MaxUnavailable != nil {
		digits, isShare := strings.CutSuffix(*o.MaxUnavailable, "%")
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil || n < 1 || isShare && n > 100 {
			return nil, fmt.Errorf("--max-unavailable %q: want a number from 1, or a share from 1%% to 100%%", *o.MaxUnavailable)
		}
		if policy.MaxUnavailable = new(intstr.FromInt32(int32(n))); isShare {
			policy.MaxUnavailable = new(intstr.FromString(fmt.Sprintf("%d%%", n)))
		}
	}
	if o.ProgressDeadline != nil {
		if *o.ProgressDeadline < time.Second {
			return nil, errors.New("--progress-deadline must be at least 1s")
		}
		policy.ProgressDeadline = &metav1.Duration{Duration: *o.ProgressDeadline}
	}
	return policy, nil
}

// paceNotes names the waves that --max-unavailable does not reach.
func (c *Change) paceNotes() []string {
	asked, policy := c.registration.Spec.Rollout, c.after.registration.Spec.Rollout
	if asked == nil || asked.MaxUnavailable == nil {
		return nil
	}
	var own []string
	for _, wave := range policy.Waves {
		if wave.MaxUnavailable != nil {
			own = append(own, wave.Name)
		}
	}
	if len(own) == 0 {
		return nil
	}
	return []string{"These waves keep their own maxUnavailable: " + strings.Join(own, ", ") + "."}
}
