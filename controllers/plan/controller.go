// Package plan answers Plans, and deletes them when they expire.
package plan

import (
	"context"
	"errors"
	"runtime"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/release"
)

// Plans have an engine of their own, so that they take no turn from a real install.
const previewsPerCore = 4

// Options are the controller's dependencies and settings.
type Options struct {
	Registry   *registry.Registry
	Inputs     *inputs.Resolver
	Charts     *chartstore.Store
	Referenced *referenced.Reader
	Workers    int
}

// controller sets no finalizer: there is nothing to undo, and a Plan must go also while no hub runs.
type controller struct {
	Options
	*reconciler.Controller
	engine *release.Engine
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := &controller{Options: options, Controller: reconciler.New(manager, "plan"), engine: release.NewEngine(previewsPerCore * runtime.GOMAXPROCS(0))}
	c.Handle(c.reconcile)
	c.Watch(&install.Plan{}, reconciler.Itself, reconciler.IntentChanged)
	options.Registry.OnChange(func() {
		if c.Queue() != nil {
			c.Wake(index.Keys(context.Background(), c.Client, &install.PlanList{})...)
		}
	})
	return c.Register(options.Workers)
}

func (c *controller) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	if !c.Registry.Owns(key) {
		return 0, nil
	}
	asked := &install.Plan{}
	if err := c.Client.Get(ctx, key, asked); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	expiry := asked.CreationTimestamp.Add(time.Duration(asked.Spec.TTLSeconds) * time.Second)
	if !time.Now().Before(expiry) {
		return 0, client.IgnoreNotFound(c.Client.Delete(ctx, asked, client.Preconditions{UID: &asked.UID}))
	}
	if reconciler.Current(asked, common.ConditionReady) == nil {
		if err := c.answer(ctx, asked, expiry); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
	}
	return max(time.Until(expiry), time.Millisecond), nil
}

func (c *controller) answer(ctx context.Context, asked *install.Plan, expiry time.Time) error {
	working, cancel := context.WithDeadline(ctx, expiry)
	defer cancel()
	answered := asked.DeepCopy()
	answered.Status.Result = nil
	p, outcome := c.propose(working, asked)
	if outcome.IsDone() {
		entries, err := p.survey(working)
		if err != nil {
			return err
		}
		answered.Status.Result = plan.Summarize(entries, plan.Budget)
		plan.Remind(answered.Status.Result, p.reminders)
		outcome = reconciler.Done("Answered", "the result is complete")
	} else if !outcome.IsStalled() {
		return errors.New(outcome.Message)
	}
	if !c.Registry.Owns(client.ObjectKeyFromObject(asked)) {
		// Losing the shoots has made them look unreachable. Their next owner answers.
		return nil
	}

	answered.Status.ObservedGeneration = asked.Generation
	reconciler.Report(answered, common.ConditionReady, outcome)
	reconciler.SetCondition(answered, common.ConditionReconciling, metav1.ConditionFalse, outcome.Reason, "")
	if outcome.IsStalled() {
		reconciler.SetCondition(answered, common.ConditionStalled, metav1.ConditionTrue, outcome.Reason, outcome.Message)
	} else {
		reconciler.SetCondition(answered, common.ConditionStalled, metav1.ConditionFalse, outcome.Reason, "")
	}
	return reconciler.PatchStatus(ctx, c.Client, asked, answered)
}
