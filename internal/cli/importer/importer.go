// Package importer reads the Helm releases that shoots run, and writes them as
// registrations and deployments under which each shoot gets exactly what it has.
package importer

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/register"
)

// Options say what is imported, and how it is written.
type Options struct {
	// Shoots are names. Without any, Selector chooses.
	Shoots        []string
	Selector      labels.Selector
	AllNamespaces bool
	// Releases are NAME or NAMESPACE/NAME. Without any, all are imported.
	Releases []string
	// Contexts reach the shoots in place of the platform's means.
	Contexts []kubeconfigfile.Entry
	Charts   *Charts
	// Secret and NotSecret are dotted paths of values, which overrule the guess.
	Secret, NotSecret []string
	// Vars puts a value that is different on every shoot into the Shoots' vars.
	Vars bool
	// RequestTimeout bounds a request to a shoot, and HubTimeout the wait for access to it.
	RequestTimeout, HubTimeout time.Duration
}

// running is one release on one shoot.
type running struct {
	shoot *fleet.Shoot
	install.Release
	chart   chartOf
	values  map[string]any
	patches []install.Patch
	// fromSecrets are the values that Flux takes from Secrets.
	fromSecrets []string
	// facts are what ${shoot.…} can read, by path.
	facts map[string]any
}

// chartOf is a release's chart: at a URL, or as an archive to store.
type chartOf struct {
	name    string
	source  install.ChartSource
	archive *charts.Archive
	// private means that the archive's defaults hold a likely secret.
	private bool
}

// Run reads the chosen shoots. It fails unless it can read all, since a missing one would look like one without releases.
func Run(ctx context.Context, p *platform.Platform, options Options, progress io.Writer) (*Result, error) {
	known, err := readPlatform(ctx, p)
	if err != nil {
		return nil, err
	}
	chosen, err := choose(known.shoots, p.Namespace, options)
	if err != nil {
		return nil, err
	}
	notes, way := &Notes{}, newWay(ctx, p, options)
	var (
		mu       sync.Mutex
		all      []running
		failures []string
		ended    int
		matched  = sets.New[string]()
		workers  errgroup.Group
	)
	workers.SetLimit(register.Parallel)
	for _, shoot := range chosen {
		workers.Go(func() error {
			s := &survey{Options: options, shoot: shoot, notes: notes, managed: known.managed[nameOf(shoot)], matched: sets.New[string]()}
			found, err := s.run(ctx, way)
			mu.Lock()
			defer mu.Unlock()
			outcome := display.Count(len(found), "release")
			if ended++; err != nil {
				outcome, failures = "failed", append(failures, fmt.Sprintf("%s: %v", nameOf(shoot), err))
			}
			display.Say(progress, "[%d/%d] %s: %s", ended, len(chosen), nameOf(shoot), outcome)
			all, matched = append(all, found...), matched.Union(s.matched)
			return nil
		})
	}
	if _ = workers.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if slices.Sort(failures); len(failures) > 0 {
		return nil, fmt.Errorf("%s could not be read, so nothing is printed:%s", display.Count(len(failures), "shoot"), display.Bullets(failures))
	}
	if missing := sets.New(options.Releases...).Difference(matched); missing.Len() > 0 {
		return nil, fmt.Errorf("--release %s: no chosen shoot has such a release", strings.Join(sets.List(missing), ", "))
	}
	return build(all, known, options, notes)
}

func nameOf(shoot *fleet.Shoot) string { return shoot.Namespace + "/" + shoot.Name }
