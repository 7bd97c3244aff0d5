package providerconfig

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/revisions"
)

const (
	// buildPatience is how long a pass waits for new builds, so that a slow chart server delays no tenant.
	buildPatience = 2 * time.Second
	buildTimeout  = 5 * time.Minute
	// A chart server cannot be watched, and a stored chart can be lost.
	failedBuildLife = 15 * time.Second
	goodBuildLife   = 10 * time.Minute
	// restoreGrace is the time that a restore has to bring back the users of a revision.
	restoreGrace = time.Hour
)

// build makes the revision of one entry, outside the pass.
type build struct {
	started time.Time
	done    chan struct{}
	// result is set when done is closed. Until then the earlier build's stands, if there was one.
	result, earlier *built
}

type built struct {
	revision *install.DeploymentRevision
	outcome  reconciler.Outcome
	at       time.Time
}

func (b *built) isStale() bool {
	age := time.Since(b.at)
	return age > goodBuildLife || b.revision == nil && age > failedBuildLife
}

// latest is nil while the first build is under way.
func (b *build) latest() (result *built, finished bool) {
	patience := time.NewTimer(time.Until(b.started.Add(buildPatience)))
	defer patience.Stop()
	if b.earlier == nil {
		select {
		case <-b.done:
		case <-patience.C:
		}
	}
	select {
	case <-b.done:
		return b.result, true
	default:
		return b.earlier, false
	}
}

func (p *pass) startBuild(ctx context.Context, deployment *install.ControllerDeployment, earlier *built) *build {
	b := &build{started: time.Now(), done: make(chan struct{}), earlier: earlier}
	builder := revisions.Builder{Client: p.Client, Live: p.Live, Charts: p.Charts, Referenced: p.Referenced}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), buildTimeout)
	go func() {
		defer cancel()
		revision, outcome := builder.Build(ctx, deployment)
		b.result = &built{revision: revision, outcome: outcome, at: time.Now()}
		close(b.done)
		p.Wake(types.NamespacedName{Name: services.ProviderConfigName})
	}()
	return b
}

// buildRevisions gives each version of Crossplane its revision. Withdrawn ones too, since they may still run.
func (p *pass) buildRevisions(ctx context.Context) error {
	builds, keys := map[string]*build{}, map[string]string{}
	for _, version := range p.config.Spec.Versions {
		deployment, err := xp.Deployment(&p.config.Spec, version)
		if err != nil {
			p.fault(p.core(version.Version), err.Error())
			continue
		}
		encoded, err := json.Marshal(deployment.Spec)
		if err != nil {
			return err
		}
		key := names.Digest(string(encoded))
		b := cmp.Or(builds[key], p.builds[key])
		if b == nil {
			b = p.startBuild(ctx, deployment, nil)
		} else if result, finished := b.latest(); finished && result.isStale() {
			b = p.startBuild(ctx, deployment, result)
		}
		builds[key], keys[version.Version] = b, key
	}
	p.builds = builds
	for _, version := range p.config.Spec.Versions {
		if b := builds[keys[version.Version]]; b != nil {
			result, _ := b.latest()
			if err := p.adopt(ctx, p.core(version.Version), result); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) core(version string) *xp.Entry {
	return p.catalogue.Entry(services.Item{Component: services.Core(), Version: version})
}

func (p *pass) adopt(ctx context.Context, entry *xp.Entry, result *built) error {
	switch {
	case result == nil:
		p.fetching = append(p.fetching, entry.Version)
	case result.revision == nil:
		p.fault(entry, strings.ReplaceAll(cmp.Or(result.outcome.Message, "its chart could not be stored"), "spec.helm.", ""))
	case !xp.SameMinor(result.revision.Spec.Helm.Chart.Version, entry.Version):
		// Else an edit of the catalogue could do what tenants are refused.
		p.fault(entry, fmt.Sprintf("its chart has version %s, which is of another minor version", result.revision.Spec.Helm.Chart.Version))
	default:
		entry.Source = result.revision.Name
		if p.Client.Get(ctx, client.ObjectKeyFromObject(result.revision), &install.DeploymentRevision{}, client.UnsafeDisableDeepCopy) != nil {
			return client.IgnoreAlreadyExists(p.Client.Create(ctx, result.revision.DeepCopy()))
		}
	}
	return nil
}

// pruneRevisions deletes those that nothing runs, may go back to, or can order. Their charts follow in the next sweep.
// One that this hub has never seen in use may have just been restored, and has a grace.
func (p *pass) pruneRevisions(ctx context.Context, grace time.Duration) error {
	used, certain := p.usedSources()
	all, err := revisions.Of(ctx, p.Client, xp.RevisionOwner)
	if err != nil {
		return err
	}
	for i := range all {
		revision, users := &all[i], &install.ControllerInstallationList{}
		if err := p.Client.List(ctx, users, index.ByRevision(revision.Name), client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
		switch {
		case len(users.Items) > 0 || used.Has(revision.Name):
			p.wereUsed.Insert(revision.UID)
		case certain && (p.wereUsed.Has(revision.UID) || time.Since(revision.CreationTimestamp.Time) >= grace):
			if err := p.Client.Delete(ctx, revision); client.IgnoreNotFound(err) != nil {
				return err
			}
			p.wereUsed.Delete(revision.UID)
		}
	}
	return nil
}

// usedSources is not certain while an entry's revision is unknown, since that may be the one that pins its chart.
func (p *pass) usedSources() (used sets.Set[string], certain bool) {
	used = sets.New[string]()
	for _, entry := range p.catalogue.Entries() {
		used.Insert(entry.Source)
	}
	certain = !used.Has("")
	for i := range p.instances {
		spec := &p.instances[i].Spec
		for _, assignment := range slices.Concat(spec.Assigned, cmp.Or(spec.Move, &services.Move{}).Previous) {
			used.Insert(assignment.Source)
		}
	}
	return used, certain
}
