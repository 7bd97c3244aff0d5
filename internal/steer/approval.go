package steer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/retry"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Approval is either a wave of a revision, or a set of removals.
type Approval struct {
	Revision, Wave string
	Removals       []*install.ControllerInstallation
}

// Approval chooses what to approve: the named wave, the removals, or with neither the one kind that waits.
func (s *Subject) Approval(wave string, removals bool) (Approval, error) {
	name, held, waiting := s.Registration.Name, s.held(), s.waitingWave()
	switch {
	case wave != "":
		return s.waveApproval(wave)
	case removals && len(held) == 0:
		return Approval{}, fmt.Errorf("nothing to approve: %s has no held removal", name)
	case removals, len(held) > 0 && waiting == "":
		return Approval{Removals: held}, nil
	case len(held) > 0:
		return Approval{}, fmt.Errorf("both wave %s and %s wait for approval: choose with --wave %[1]s or --removals", waiting, display.Count(len(held), "removal"))
	case waiting == "":
		return Approval{}, fmt.Errorf("nothing to approve: no wave and no removal of %s waits for it; --wave approves a wave ahead", name)
	}
	return s.waveApproval(waiting)
}

func (s *Subject) waveApproval(wave string) (Approval, error) {
	r, goal := s.Registration, s.goal()
	var manual []string
	for _, w := range cmp.Or(r.Spec.Rollout, &install.RolloutPolicy{}).Waves {
		if w.Approval == install.ApprovalManual {
			manual = append(manual, w.Name)
		}
	}
	switch {
	case r.DeletionTimestamp != nil:
		return Approval{}, fmt.Errorf("%s is being uninstalled", r.Name)
	case !slices.Contains(manual, wave):
		return Approval{}, fmt.Errorf("%s has no wave %q that needs approval; its manual waves are: %s", r.Name, wave, cmp.Or(display.Some(manual), "none"))
	case goal == "":
		return Approval{}, fmt.Errorf("an approval is for one revision, and the deployment's is not ready: see `trellis rollout status %s`", r.Name)
	}
	return Approval{Revision: goal, Wave: wave}, nil
}

// waitingWave is empty if the status is behind an approval or a newer revision, which nobody has been asked about.
func (s *Subject) waitingWave() string {
	r := s.Registration
	if r.DeletionTimestamp != nil || r.Status.Rollout == nil || r.Status.RevisionRef == nil || r.Status.RevisionRef.Name != s.goal() {
		return ""
	}
	wave := r.Status.Rollout.AwaitingApproval
	if slices.Contains(waveTokens(r.Annotations[install.AnnotationApproveWaves], s.goal()), s.goal()+"/"+wave) {
		return ""
	}
	return wave
}

// held returns the removals that nobody has approved, by shoot.
func (s *Subject) held() []*install.ControllerInstallation {
	held := slices.DeleteFunc(slices.Clone(s.installations), func(i *install.ControllerInstallation) bool { return !state.AwaitsApproval(i, s.Registration) })
	slices.SortFunc(held, func(a, b *install.ControllerInstallation) int {
		return cmp.Or(cmp.Compare(state.ShootOf(a), state.ShootOf(b)), cmp.Compare(a.Name, b.Name))
	})
	return held
}

// waveTokens returns the approvals of one revision in the value of AnnotationApproveWaves.
func waveTokens(approvals, revision string) (tokens []string) {
	for token := range strings.SplitSeq(approvals, ",") {
		if token = strings.TrimSpace(token); strings.HasPrefix(token, revision+"/") {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// AddWave adds a wave to those approved for its revision, and drops those of others.
func AddWave(approvals, revision, wave string) string {
	tokens := waveTokens(approvals, revision)
	if token := revision + "/" + wave; !slices.Contains(tokens, token) {
		tokens = append(tokens, token)
	}
	return strings.Join(tokens, ",")
}

// WaveAnnotation is the annotation that gives a registration this approval.
func (a Approval) WaveAnnotation(r *install.ControllerRegistration) Annotation {
	return Annotation{install.AnnotationApproveWaves, AddWave(r.Annotations[install.AnnotationApproveWaves], a.Revision, a.Wave)}
}

// WriteWave approves the wave without losing an approval that someone else gives at the same time.
func (a Approval) WriteWave(ctx context.Context, c client.Client, name string) (written Annotation, err error) {
	user, err := clusteraccess.Caller(ctx, c)
	if err != nil {
		return written, err
	}
	err = retry.OnConflict(func() error {
		r := &install.ControllerRegistration{}
		if err := c.Get(ctx, client.ObjectKey{Name: name}, r); err != nil {
			return err
		}
		if written = a.WaveAnnotation(r); r.Annotations[written.Key] == written.Value {
			return nil
		}
		patch := client.MergeFromWithOptions(r.DeepCopy(), client.MergeFromWithOptimisticLock{})
		audit.Annotate(&r.ObjectMeta, user, written.Key, written.Value)
		return c.Patch(ctx, r, patch)
	})
	return written, err
}
