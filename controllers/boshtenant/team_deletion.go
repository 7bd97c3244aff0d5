package boshtenant

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// teamKinds need their namespace's Team for as long as they exist.
var teamKinds = []struct {
	name   string
	object client.Object
	list   client.ObjectList
}{
	{manifest.KindDeployment, &bosh.Deployment{}, &bosh.DeploymentList{}},
	{manifest.KindNetwork, &bosh.Network{}, &bosh.NetworkList{}},
	{manifest.KindAZ, &bosh.AZ{}, &bosh.AZList{}},
	{manifest.KindExtension, &bosh.Extension{}, &bosh.ExtensionList{}},
	{manifest.KindRelease, &bosh.Release{}, &bosh.ReleaseList{}},
	{manifest.KindBaseImage, &bosh.BaseImage{}, &bosh.BaseImageList{}},
}

// Finalize gives up the team's client last.
func (h teamHandler) Finalize(ctx context.Context, team *bosh.Team) reconciler.Outcome {
	member, err := h.Pool.Member(ctx, team.Namespace)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if member == nil && hasJoined(team) {
		// Its record is lost, and what it has on the Director is not.
		if outcome := h.Reconcile(ctx, team); hasJoined(team) {
			return held(team, outcome, []string{"what the team has on the Director"})
		}
	}
	if member == nil || !owns(team, member) {
		return reconciler.Proceed()
	}
	var holders []string
	for _, kind := range teamKinds {
		objects, err := listed[client.Object](ctx, h.Live, kind.list, team.Namespace)
		if err != nil {
			return tenancy.Hide(ctx, err)
		}
		for _, name := range slices.Sorted(maps.Keys(objects)) {
			holders = append(holders, manifest.Ref(kind.name, name))
		}
	}
	if len(holders) > 0 {
		return held(team, h.Reconcile(ctx, team), holders)
	}
	member, d, outcome := h.joined(ctx, team.Namespace)
	if !outcome.IsDone() {
		return unlessTeamless(outcome)
	}
	if outcome := h.keepClient(ctx, team, member, d); !outcome.IsDone() {
		return outcome
	}
	return h.asTeam(ctx, member, d, func(s session) reconciler.Outcome { return h.leave(ctx, s, member) })
}

// leave also clears what objects have left behind whose finalizers were removed, but it destroys no VM.
func (h teamHandler) leave(ctx context.Context, s session, member *directors.Member) reconciler.Outcome {
	left, err := s.team.DeploymentsOf(ctx, s.team.ID)
	if err != nil {
		return failure(ctx, err)
	}
	if len(left) > 0 {
		return reconciler.Stalled("DeploymentsLeft", "the team still has %s on the Director, without a Deployment: make each again and delete it, or have an operator delete it there", strings.Join(left, ", "))
	}
	configs, err := s.team.CloudConfigs(ctx, "")
	for _, config := range configs {
		if config.Team == s.team.ID && err == nil {
			err = s.team.DeleteCloudConfig(ctx, config.Name)
		}
	}
	if err != nil {
		return failure(ctx, err)
	}
	if err := h.withdrawAll(ctx, member); err != nil {
		return tenancy.Hide(ctx, err)
	}
	hub, err := h.Pool.AsHub(ctx, s.director)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if err := hub.DeleteTeamClient(ctx, s.team.ID); err != nil {
		return failure(ctx, err)
	}
	if err := h.Pool.Dismiss(ctx, h.Platform.Client, member.Namespace); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

func (h teamHandler) withdrawAll(ctx context.Context, member *directors.Member) error {
	records := &bosh.UploadList{}
	if err := h.Platform.Live.List(ctx, records, client.MatchingLabels{directors.LabelDirector: member.Director}); err != nil {
		return err
	}
	for i := range records.Items {
		if record := &records.Items[i]; uploads.Withdraw(&record.Spec, member.Namespace, "") {
			if err := h.Platform.Client.Update(ctx, record); err != nil {
				return err
			}
		}
	}
	return nil
}
