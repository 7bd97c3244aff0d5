package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/register"
)

// registerAll is one run of register --all-contexts.
type registerAll struct {
	*registerCommand
	total, ended, skipped int
	registered            []register.Outcome
	// unconfirmed would make a managed Shoot read-only.
	unconfirmed []register.Request
	failures    []string
}

func (c *registerCommand) runAll(ctx context.Context) error {
	labels, err := parseLabels(c.labels)
	if err != nil {
		return err
	}
	entries, err := kubeconfigfile.LoadAll(c.from, c.In)
	if err != nil {
		return err
	}
	contexts := make([]string, len(entries))
	for i, entry := range entries {
		contexts[i] = entry.Name
	}
	names := register.NamesFor(contexts)

	return c.onPlatform(func(p *platform.Platform) error {
		if err := p.RequireNamespace(ctx); err != nil {
			return err
		}
		// The wrong platform is one failure, not one for each context.
		if err := p.List(ctx, &fleet.ShootList{}, client.InNamespace(p.Namespace), client.Limit(1)); err != nil {
			return err
		}
		run := &registerAll{registerCommand: c, total: len(entries)}
		display.Say(c.messages(c.output), "Registering %s in namespace %s.", display.Count(run.total, "context"), p.Namespace)
		var requests []register.Request
		for _, entry := range entries {
			if entry.Err != nil {
				run.fail(entry.Name, entry.Err)
				continue
			}
			c.tune(entry.Context)
			requests = append(requests, register.Request{
				Shoot: types.NamespacedName{Namespace: p.Namespace, Name: names[entry.Name]},
				From:  entry.Context, Labels: labels, ReadOnly: c.readOnly, AcceptDemotion: c.yes,
			})
		}
		register.Many(ctx, p, requests, run.record)
		run.demote(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return run.finish(ctx, p)
	})
}

func (r *registerAll) progress(context, format string, args ...any) {
	r.ended++
	display.Say(r.messages(r.output), "[%d/%d] %s: %s", r.ended, r.total, context, fmt.Sprintf(format, args...))
}

func (r *registerAll) fail(context string, err error) {
	if inCluster, ok := errors.AsType[*register.ClusterError](err); ok && err.Error() == inCluster.Error() {
		err = inCluster.Err
	}
	r.progress(context, "failed: %v", err)
	r.failures = append(r.failures, fmt.Sprintf("%s: %v", context, err))
}

func (r *registerAll) record(outcome register.Outcome) {
	switch name := outcome.From.Name; {
	case errors.Is(outcome.Err, context.Canceled):
	case errors.Is(outcome.Err, register.ErrDemotion):
		r.unconfirmed = append(r.unconfirmed, outcome.Request)
	case outcome.Skipped():
		r.skipped++
		r.progress(name, "skipped: %v", outcome.Err)
	case outcome.Err != nil:
		r.fail(name, outcome.Err)
	default:
		r.registered = append(r.registered, outcome)
		r.progress(name, "Shoot %s is %s", outcome.Shoot.Name, r.describe(outcome.Result))
		r.warnOfInsecure(outcome.From)
	}
}

// demote asks once for all the Shoots that would become read-only.
func (r *registerAll) demote(ctx context.Context, p *platform.Platform) {
	if len(r.unconfirmed) == 0 || ctx.Err() != nil {
		return
	}
	var shoots []string
	for i := range r.unconfirmed {
		r.unconfirmed[i].AcceptDemotion = true
		shoots = append(shoots, r.unconfirmed[i].Shoot.Name)
	}
	slices.Sort(shoots)
	if err := r.confirmDemotion(ctx, shoots); err != nil {
		for _, request := range r.unconfirmed {
			r.fail(request.From.Name, err)
		}
		return
	}
	register.Many(ctx, p, r.unconfirmed, r.record)
}

func (r *registerAll) finish(ctx context.Context, p *platform.Platform) error {
	out := r.messages(r.output)
	display.Say(out, "%d registered, %d skipped, %d failed.", len(r.registered), r.skipped, len(r.failures))
	if len(r.registered) > 0 {
		display.Say(out, "In each, the hub's account %s, and its token does not expire.", r.describeRights())
	}
	slices.SortFunc(r.registered, func(a, b register.Outcome) int { return strings.Compare(a.Shoot.Name, b.Shoot.Name) })
	if r.wait {
		if r.await(ctx, p); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if r.output != display.Text {
		var shoots []client.Object
		for _, outcome := range r.registered {
			shoots = append(shoots, outcome.Result.Shoot)
		}
		if err := r.output.Objects(r.Out, shoots...); err != nil {
			return err
		}
	}
	if slices.Sort(r.failures); len(r.failures) > 0 {
		return fmt.Errorf("%d of %s failed:%s", len(r.failures), display.Count(r.total, "context"), display.Bullets(r.failures))
	}
	return nil
}

// await gives all Shoots the same time, so that one that is stuck hides no other.
func (r *registerAll) await(ctx context.Context, p *platform.Platform) {
	ctx, cancel := r.timeout.bound(ctx)
	defer cancel()
	var waits sync.WaitGroup
	var mu sync.Mutex
	for _, outcome := range r.registered {
		waits.Go(func() {
			shoot, err := register.AwaitReady(ctx, p.Watcher, outcome.Shoot)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				r.failures = append(r.failures, fmt.Sprintf("%s: %v", outcome.From.Name, err))
				return
			}
			outcome.Result.Shoot = shoot
			display.Say(r.messages(r.output), "Shoot %s is Ready.", outcome.Shoot)
		})
	}
	waits.Wait()
}
