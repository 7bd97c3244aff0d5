// Package doctor examines a hub and its fleet, and says how to mend what it finds. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
)

// Access is a way to reach a cluster.
type Access struct {
	From *kubeconfigfile.Context
	// Kubeconfig and Context are as the user gave them, for the commands of fixes. Either may be empty.
	Kubeconfig, Context string
}

// Options say what to examine.
type Options struct {
	Platform Access
	// Onboarding may be nil.
	Onboarding *Access
	// Checks is empty for all of them.
	Checks []string
	// Namespace narrows the platform's objects, unless it is empty.
	Namespace string
	// Hub takes the place of what the hub's Deployment says.
	Hub HubOptions

	ExpiryWindow, StuckAfter, RequestTimeout time.Duration
}

var checks = []struct {
	name string
	run  func(*exam, context.Context, *Check)
}{
	{"platform", (*exam).checkPlatform},
	{"onboarding", (*exam).checkOnboarding},
	{"hub", (*exam).checkHub},
	{"rights", (*exam).checkRights},
	{"crds", (*exam).checkCRDs},
	{"shoots", (*exam).checkShoots},
	{"credentials", (*exam).checkCredentials},
	{"deletions", (*exam).checkDeletions},
}

// Checks returns the names of the checks.
func Checks() (names []string) {
	for _, check := range checks {
		names = append(names, check.name)
	}
	return names
}

// Validate refuses options that name no check or part.
func (o Options) Validate() error {
	for _, name := range o.Checks {
		if !slices.Contains(Checks(), name) {
			return fmt.Errorf("there is no check %q; there are %s", name, strings.Join(Checks(), ", "))
		}
	}
	for _, name := range o.Hub.Parts {
		if !slices.Contains(optionalParts(), name) {
			return fmt.Errorf("--enable: there is no part %q; there are %s", name, strings.Join(optionalParts(), ", "))
		}
	}
	return nil
}

// exam is one run. Its checks only read it.
type exam struct {
	Options
	now      time.Time
	platform *cluster
	// onboarding is the platform if that plays both roles, and nil if it is another cluster that was not given.
	onboarding *cluster
	// given is the cluster of Options.Onboarding, whether or not the hub uses it.
	given *cluster
	hub   settings

	shoots   func() ([]fleet.Shoot, error)
	replicas func() (*replicas, error)
	asHub    func() (*cluster, error)
}

// Run makes the checks. A cluster that does not answer is a finding, not an error.
func Run(ctx context.Context, options Options, warnings io.Writer) (*Report, error) {
	e := &exam{Options: options, now: time.Now()}
	if err := e.prepare(ctx, warnings); err != nil {
		return nil, err
	}
	report := &Report{Healthy: true, Complete: true}
	var runs []func(*exam, context.Context, *Check)
	for _, check := range checks {
		if len(options.Checks) == 0 || slices.Contains(options.Checks, check.name) {
			report.Checks = append(report.Checks, Check{Name: check.name, Looked: []string{}, Findings: []Finding{}, NotChecked: []Gap{}})
			runs = append(runs, check.run)
		}
	}
	inParallel(len(runs), func(i int) { runs[i](e, ctx, &report.Checks[i]) })
	for i := range report.Checks {
		check := &report.Checks[i]
		check.conclude()
		report.Healthy, report.Complete = report.Healthy && len(check.Findings) == 0, report.Complete && len(check.NotChecked) == 0
	}
	return report, ctx.Err()
}

func (e *exam) prepare(ctx context.Context, warnings io.Writer) error {
	kinds, err := ownKinds()
	if err != nil {
		return err
	}
	if e.platform, err = newCluster(rolePlatform, e.Platform, e.RequestTimeout, warnings); err != nil {
		return err
	}
	all := []*cluster{e.platform}
	if e.Onboarding != nil {
		if e.given, err = newCluster(roleOnboarding, *e.Onboarding, e.RequestTimeout, warnings); err != nil {
			return err
		}
		all = append(all, e.given)
	}
	inParallel(len(all), func(i int) { all[i].meet(ctx, kinds) })
	if e.Namespace != "" && e.platform.down == nil {
		// A misspelt one would pass every check.
		if err := (&platform.Platform{Client: e.platform, Namespace: e.Namespace}).RequireNamespace(ctx); err != nil {
			return err
		}
	}
	e.hub = e.readSettings(ctx)
	if e.hub.deployment == nil && e.platform.serves(roleOnboarding) && !e.platform.serves(rolePlatform) {
		e.platform.down = errOnlyOnboarding
	}
	switch {
	case !e.hub.separateOnboarding:
		e.onboarding = e.platform
	case e.given != nil && !e.given.is(e.platform):
		e.onboarding = e.given
	}

	e.replicas = sync.OnceValues(func() (*replicas, error) { return watchReplicas(ctx, e.platform) })
	e.asHub = sync.OnceValues(func() (*cluster, error) { return e.connectAsHub(ctx) })
	e.shoots = sync.OnceValues(func() ([]fleet.Shoot, error) {
		var list fleet.ShootList
		err := e.platform.List(ctx, &list, client.InNamespace(e.Namespace))
		return list.Items, err
	})
	return nil
}

// available reports whether a cluster answers, and records the gap if it does not.
func (e *exam) available(c *Check, on *cluster, what string) bool {
	switch {
	case on == nil:
		c.skipped(Gap{What: what, Why: "the onboarding cluster's kubeconfig was not given", Fix: "Add --onboarding-kubeconfig FILE."})
	case on.down != nil:
		c.skipped(Gap{What: what, Why: "there is no connection to the " + on.role + " cluster", Prevented: true})
	default:
		return true
	}
	return false
}

// holder returns the cluster that plays a role, and what to call it.
func (e *exam) holder(role string) (on *cluster, name string) {
	if role == rolePlatform || e.onboarding == e.platform {
		return e.platform, "the platform"
	}
	return e.onboarding, "the onboarding cluster"
}

// roles returns those that the clusters play, with each cluster's together.
func (e *exam) roles() [][]string {
	if e.onboarding == e.platform {
		return [][]string{{rolePlatform, roleOnboarding}}
	}
	return [][]string{{rolePlatform}, {roleOnboarding}}
}

const parallelRequests = 16

func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait()
}
