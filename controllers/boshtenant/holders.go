package boshtenant

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/tasks"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// watchHolders wakes a kind's deleted objects when what may hold them changes.
func (c *controller) watchHolders() {
	for _, kind := range []client.Object{&bosh.Deployment{}, &bosh.Role{}, &bosh.Network{}} {
		c.Watch(kind, c.inNamespace(isDeleted), reconciler.IntentChanged)
	}
}

// finalizeUnlessHeld keeps a deleted object in service while something depends on it, and undoes it after that.
func (c *controller) finalizeUnlessHeld(ctx context.Context, kind string, object reconciler.Object, keep, undo func() reconciler.Outcome) reconciler.Outcome {
	n, err := readUsers(ctx, c.Live, object.GetNamespace())
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	// An object that has never worked can be replaced while specs name it.
	holders := holdersOf(n, manifest.Ref(kind, object.GetName()), wasReady(object))
	if len(holders) == 0 {
		return unlessTeamless(undo())
	}
	if kept := keep(); kept.Reason != reasonNoTeam {
		return held(object, kept, holders)
	}
	return reconciler.Proceed()
}

// wasReady overlooks the generation, which a deletion raises.
func wasReady(object reconciler.Object) bool {
	return meta.IsStatusConditionTrue(object.CommonStatus().Conditions, common.ConditionReady)
}

// held adds what a deletion waits for to the outcome of keeping the object.
func held(object reconciler.Object, kept reconciler.Outcome, holders []string) reconciler.Outcome {
	waits := "its deletion waits for " + strings.Join(holders, ", ")
	if kept.IsDone() || wasReady(object) && isUnknown(kept) {
		return reconciler.Done(reasonInUse, "%s", waits).Holding().AndRetry(kept)
	}
	kept.Message += "; " + waits
	return kept
}

// readUsers reads the kinds that refer to others.
func readUsers(ctx context.Context, reader client.Reader, namespace string) (n manifest.Namespace, err error) {
	var errs [3]error
	n.Deployments, errs[0] = listed[*bosh.Deployment](ctx, reader, &bosh.DeploymentList{}, namespace)
	n.Roles, errs[1] = listed[*bosh.Role](ctx, reader, &bosh.RoleList{}, namespace)
	n.Networks, errs[2] = listed[*bosh.Network](ctx, reader, &bosh.NetworkList{}, namespace)
	return n, errors.Join(errs[:]...)
}

// holdersOf lists what has used an object on the Director and, if bySpec, what names it.
func holdersOf(n manifest.Namespace, ref string, bySpec bool) (holders []string) {
	for _, name := range slices.Sorted(maps.Keys(n.Deployments)) {
		if d := n.Deployments[name]; tasks.HasUsed(d, ref) || bySpec && slices.Contains(n.Uses(d), ref) {
			holders = append(holders, manifest.Ref(manifest.KindDeployment, name))
		}
	}
	az, isAZ := strings.CutPrefix(ref, manifest.Ref(manifest.KindAZ, ""))
	for _, name := range slices.Sorted(maps.Keys(n.Networks)) {
		// A subnet in an unknown AZ fails every deploy of the team.
		if network := n.Networks[name]; isAZ && (bySpec || network.Status.ConfigName != "") && slices.Contains(manifest.AZsOf(network), az) {
			holders = append(holders, manifest.Ref(manifest.KindNetwork, name))
		}
	}
	return holders
}

// importersOf lists what holds a deleted Deployment. Of deleted ones that import from each other, none waits for another.
func importersOf(n manifest.Namespace, d *bosh.Deployment) []string {
	imported, queue := map[string]bool{}, []*bosh.Deployment{d}
	for ; len(queue) > 0; queue = queue[1:] {
		for name, provider := range n.Deployments {
			if ref := manifest.Ref(manifest.KindDeployment, name); !imported[ref] && isDeleted(provider) && tasks.HasUsed(queue[0], ref) {
				imported[ref], queue = true, append(queue, provider)
			}
		}
	}
	return slices.DeleteFunc(holdersOf(n, manifest.Ref(manifest.KindDeployment, d.Name), false), func(ref string) bool { return imported[ref] })
}
