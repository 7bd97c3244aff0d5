package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/values"
)

// survey reads one shoot.
type survey struct {
	Options
	shoot   *fleet.Shoot
	notes   *Notes
	managed map[install.Release]string
	// matched are the entries of Options.Releases that the shoot has.
	matched sets.Set[string]
}

// refusal leaves one release out. Any other error fails the shoot.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func (s *survey) run(ctx context.Context, w *way) (found []running, err error) {
	err = w.visit(ctx, s.shoot, func(c client.Client) error {
		if found, err = s.releases(ctx, c); err != nil || len(s.Releases) > 0 {
			return err
		}
		s.noteOthers(ctx, c)
		return nil
	})
	return found, err
}

func (s *survey) releases(ctx context.Context, c client.Client) ([]running, error) {
	inventory, err := release.Inventory(ctx, c)
	if err != nil {
		return nil, err
	}
	flux, err := readFlux(ctx, c)
	if err != nil {
		return nil, err
	}
	var found []running
	claims := map[install.Release]int{}
	for _, listed := range inventory {
		one, err := s.release(ctx, c, listed, flux)
		if why, refused := errors.AsType[refusal](err); refused {
			s.notes.skip(s.shoot, one.Release, why)
		} else if err != nil {
			return nil, err
		} else if one.shoot != nil {
			found = append(found, one)
			claims[one.Release]++
		}
	}
	return slices.DeleteFunc(found, func(one running) bool {
		if claims[one.Release] > 1 {
			s.notes.skip(s.shoot, one.Release, errors.New("it has records in several namespaces; delete the stale ones"))
		}
		return claims[one.Release] > 1
	}), nil
}

func (s *survey) wants(release install.Release) bool {
	asked := sets.New(s.Releases...).Intersection(sets.New(release.Name, release.String()))
	s.matched = s.matched.Union(asked)
	return len(s.Releases) == 0 || asked.Len() > 0
}

// release returns no shoot for one that is passed over in silence.
func (s *survey) release(ctx context.Context, c client.Client, listed release.Listed, flux *flux) (running, error) {
	one, last := running{Release: listed.Storage}, listed.Last()
	named := func(asked string) bool { return asked == one.Name || strings.HasSuffix(asked, "/"+one.Name) }
	if last.Status == helmcommon.StatusUninstalled || len(s.Releases) > 0 && !slices.ContainsFunc(s.Releases, named) {
		return one, nil
	}
	record := cmp.Or(listed.Running(), last)
	content, written, err := listed.Read(ctx, c, *record)
	if err != nil && !errors.Is(err, release.ErrDamaged) {
		return one, err
	} else if err == nil {
		one.Namespace = cmp.Or(content.Namespace, one.Namespace)
	}
	switch source, managed := s.managed[one.Release]; {
	case !s.wants(one.Release):
		return one, nil
	case managed:
		return one, refuse("the hub has it already, as %s", source)
	case err != nil:
		return one, refusal{err}
	case last.Unfinished():
		return one, refuse("it is %s; wait for that to end, or roll it back", last.Status)
	case listed.Running() == nil:
		return one, refuse("it has never been deployed")
	case slices.Contains([]string{"trellis-hub", "trellis-spoke"}, content.Chart.Name()):
		return one, refuse("it is part of Trellis, which does not manage itself")
	case record.Version != last.Version:
		s.notes.add(s.shoot, "The last upgrade of release %s failed, so this is the revision before it", one.Release)
	}
	if one.values, err = values.Parse(written); err != nil {
		return one, refusal{err}
	}
	one.shoot = s.shoot
	return one, s.complete(ctx, c, &one, content, flux.owner(one.Release), flux)
}

// complete adds what the record does not say: where the chart is, and what Flux does beside Helm.
func (s *survey) complete(ctx context.Context, c client.Client, one *running, content *releasev1.Release, owner *helmRelease, flux *flux) (err error) {
	var from origin
	if owner != nil {
		if one.patches, err = owner.patches(); err != nil {
			return err
		}
		if one.fromSecrets, err = owner.secretValues(ctx, c); err != nil {
			return err
		}
		from = flux.origin(owner, content.Chart.Metadata)
	} else if strings.Contains(content.Manifest, drift.FluxHelmGroup+"/name") {
		s.notes.add(s.shoot, "Flux made release %s, and its HelmRelease is not in the shoot: suspend that before you apply, and copy its postRenderers to patches", one.Release)
	}
	var caveat string
	if one.chart, caveat, err = s.Charts.resolve(content, from); err != nil {
		return err
	}
	if caveat != "" {
		s.notes.add(s.shoot, "%s", caveat)
	}
	if owner != nil && !owner.Spec.Suspend {
		s.notes.add(s.shoot, "Flux still reconciles release %s: set spec.suspend on HelmRelease %s/%s before you apply, and only then delete it", one.Release, owner.Namespace, owner.Name)
	}
	return nil
}
