// Package planner is what `trellis plan` does: it asks the hub what an edit would do, and prints the answer.
package planner

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
)

// Ask creates a Plan, waits for the hub's answer, and deletes the Plan.
func Ask(ctx context.Context, p *platform.Platform, spec install.PlanSpec) (*install.PlanResult, error) {
	asked := &install.Plan{ObjectMeta: metav1.ObjectMeta{GenerateName: "plan-"}, Spec: spec}
	if err := p.Create(ctx, asked); err != nil {
		return nil, fmt.Errorf("creating the Plan: %w", err)
	}
	// If this fails, the Plan expires.
	defer func() { _ = p.Delete(context.WithoutCancel(ctx), asked) }()

	var result *install.PlanResult
	m := mirror.New(p.Watcher)
	plans := mirror.Add(m, &install.Plan{}, &install.PlanList{}, mirror.Named(client.ObjectKeyFromObject(asked)))
	seen := false
	err := m.Until(ctx, func() (bool, error) {
		plan := plans.One()
		if plan == nil && seen {
			return false, fmt.Errorf("the Plan %s was deleted before the hub answered it", asked.Name)
		}
		if seen = plan != nil; !seen {
			return false, nil
		}
		ready := plan.Status.Current(common.ConditionReady, plan.Generation)
		if ready != nil && plan.Status.Result == nil {
			return false, errors.New(ready.Message)
		}
		result = plan.Status.Result
		return ready != nil, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("the hub has not answered in time: check that `trellis hub` is running, or raise --timeout")
	}
	return result, err
}
