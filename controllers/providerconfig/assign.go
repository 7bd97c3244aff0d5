package providerconfig

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// An object's generation can go back, after a restore of etcd, so a stale cache is not awaited for ever.
const staleCacheLimit = 5 * time.Second

type write struct {
	generation int64
	at         time.Time
}

// isBehind reports whether the cache lacks an earlier pass's write. Planning on it could exceed maxUnavailable.
func (h *handler) isBehind(instances []services.CrossplaneInstance) bool {
	for i := range instances {
		if last, known := h.written[instances[i].UID]; known && instances[i].Generation < last.generation && time.Since(last.at) < staleCacheLimit {
			return true
		}
	}
	clear(h.written)
	return false
}

// assign applies the tenants' changes, then takes one step of the catalogue's own, and writes each instance at most once.
func (p *pass) assign(ctx context.Context) (xp.Progress, error) {
	var members []xp.Member
	before := map[string]*services.CrossplaneInstance{}
	for i := range p.instances {
		instance := &p.instances[i]
		if before[instance.Name] = instance.DeepCopy(); !instance.DeletionTimestamp.IsZero() {
			continue
		}
		p.catalogue.Assign(instance)
		shoot, err := lookup.Find[fleet.Shoot](ctx, p.Client, instance.Spec.ShootRef.Key())
		if err != nil {
			return xp.Progress{}, err
		}
		if shoot != nil && shoot.DeletionTimestamp.IsZero() && xp.Trusts(p.config, shoot.Spec.Trust) {
			members = append(members, xp.Member{Instance: instance, Shoot: shoot})
		}
	}
	return p.advance(members), p.save(ctx, before)
}

func (p *pass) advance(members []xp.Member) xp.Progress {
	policy, err := rollout.NewPolicy(p.config.Spec.Rollout)
	if err != nil {
		p.problems = append(p.problems, reconciler.Shorten(err.Error()))
		return xp.Progress{}
	}
	r := xp.Rollout{
		Catalogue: p.catalogue, Policy: policy, HubStarted: p.started, Now: time.Now(), Attempt: p.config.Annotations[install.AnnotationRetry],
		Approved: rollout.ApprovedWaves(p.config, p.edition()),
		// An entry that is not known yet could hide a failure.
		Paused: common.HasFlag(p.config, install.AnnotationRolloutPaused) || len(p.fetching) > 0,
	}
	return r.Advance(members)
}

// edition names what the catalogue would install, so that an approval does not hold for a later edit.
func (p *pass) edition() string {
	var parts []string
	for _, entry := range p.catalogue.Entries() {
		parts = append(parts, entry.String(), entry.Source, fmt.Sprint(xp.Needs(entry.Assignment)))
	}
	return names.Digest(parts...)[:12]
}

// save writes rejections first. Were the others taken back without them, the edit would be tried again.
func (p *pass) save(ctx context.Context, before map[string]*services.CrossplaneInstance) (failure error) {
	for _, rejections := range []bool{true, false} {
		for i := range p.instances {
			instance := &p.instances[i]
			was := before[instance.Name]
			rejects := instance.Spec.Rejected != "" && instance.Spec.Rejected != was.Spec.Rejected
			if rejects != rejections || equality.Semantic.DeepEqual(was.Spec, instance.Spec) {
				continue
			}
			err := client.IgnoreNotFound(xp.Save(ctx, p.Client, was, instance))
			if err != nil && rejects {
				return err
			}
			failure = cmp.Or(failure, err)
			p.written[instance.UID] = write{generation: instance.Generation, at: time.Now()}
		}
	}
	return failure
}
