package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/register"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const (
	parallelRegistrations = 8
	readyTimeout          = 2 * time.Minute
	// resumeTimeout is for a Shoot from an earlier run, which the user may have broken on purpose.
	resumeTimeout = 20 * time.Second
)

// shootLabels gives selectors something to tell apart: every third shoot is
// dev, and the regions alternate.
func shootLabels(index int) map[string]string {
	return map[string]string{
		"env":    []string{"prod", "prod", "dev"}[index%3],
		"region": []string{"eu", "us"}[index%2],
	}
}

// registerShoots only warns of what a user did to a Shoot in an earlier run: it
// can be mended only in a running sandbox.
func registerShoots(ctx context.Context, set *clusters.Set, opts Options, agents *spokes) error {
	platform, err := client.NewWithWatch(set.Platform.Config(), client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	warnings := make([]error, len(set.Shoots))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRegistrations)
	for i, cluster := range set.Shoots {
		group.Go(func() error {
			resumed, err := ensureShoot(groupCtx, platform, cluster, shootLabels(i), agents, i >= len(set.Shoots)-opts.Spokes)
			if resumed || errors.Is(err, register.ErrDuplicate) {
				warnings[i] = err
				return nil
			}
			if err != nil {
				return fmt.Errorf("registering %s: %w", cluster.Name, err)
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for i, warning := range warnings {
		if warning != nil {
			_, _ = fmt.Fprintf(opts.Progress, "Warning: %s: %v\n", set.Shoots[i].Name, warning)
		}
	}
	return nil
}

// ensureShoot also reports whether the Shoot is from an earlier run. Such a one keeps its kind of connection.
func ensureShoot(ctx context.Context, platform client.WithWatch, cluster *clusters.Cluster, labels map[string]string, agents *spokes, viaSpoke bool) (resumed bool, err error) {
	key := client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: cluster.Name}
	shoot := &fleet.Shoot{}
	err = platform.Get(ctx, key, shoot)
	if err != nil && !apierrors.IsNotFound(err) {
		return false, err
	}
	resumed, patience := err == nil, readyTimeout
	if resumed {
		labels, patience, viaSpoke = nil, resumeTimeout, shoot.Spec.Connection.Spoke != nil
	}
	switch {
	case viaSpoke:
		if err := agents.start(ctx, platform, cluster, join.Request{Shoot: key, Labels: labels}, shoot.AcceptedSpokeKey() != ""); err != nil {
			return resumed, err
		}
	case !resumed || cluster.PortChanged:
		from, err := kubeconfigfile.Load(cluster.KubeconfigPath, "", nil)
		if err != nil {
			return resumed, err
		}
		if _, err := register.Register(ctx, platform, register.Request{Shoot: key, From: from, Labels: labels}); err != nil {
			return resumed, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = register.AwaitReady(ctx, platform, key)
	return resumed, err
}
