package providerconfig

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const (
	maxUsage    = 1024
	maxProblems = 32
)

func (p *pass) countUsage(progress xp.Progress) {
	status := &p.config.Status
	status.Instances, status.ReadyInstances, status.OutdatedInstances = int32(len(p.instances)), 0, int32(progress.Outdated)
	counts := map[services.Item]int32{}
	for i := range p.instances {
		if reconciler.IsTrue(&p.instances[i], common.ConditionReady) {
			status.ReadyInstances++
		}
		for _, assignment := range p.instances[i].Spec.Assigned {
			counts[assignment.Item]++
		}
	}
	status.Usage = nil
	items := slices.SortedFunc(maps.Keys(counts), func(a, b services.Item) int { return cmp.Compare(a.String(), b.String()) })
	for _, item := range items[:min(len(items), maxUsage)] {
		status.Usage = append(status.Usage, services.Usage{Item: item, Availability: p.catalogue.Availability(item), Instances: counts[item]})
	}
}

func (p *pass) summarize(progress xp.Progress) reconciler.Outcome {
	p.config.Status.Problems = p.problems[:min(len(p.problems), maxProblems)]
	valid := reconciler.Done("Valid", "every entry can be installed")
	if len(p.problems) > 0 {
		valid = reconciler.Stalled("InvalidEntries", "%s; status.problems lists all %d, and the other entries are served", p.problems[0], len(p.problems)).Within(failedBuildLife + time.Second)
	} else if len(p.fetching) > 0 {
		valid = reconciler.Waiting("FetchingCharts", "fetching the charts of %s", packages.Some(p.fetching))
	}
	reconciler.Report(p.config, services.ConditionValid, valid)
	if p.config.Status.AwaitingApproval = ""; progress.AwaitedWave != "" && !progress.Halt {
		p.config.Status.AwaitingApproval = p.edition() + "/" + progress.AwaitedWave
	}
	rolled := p.describe(progress)
	if !progress.Next.IsZero() {
		rolled = rolled.Within(time.Until(progress.Next))
	}
	if valid.IsDone() || progress.Halt {
		return rolled.AndRetry(valid)
	}
	return valid.AndRetry(rolled)
}

func (p *pass) describe(progress xp.Progress) reconciler.Outcome {
	switch wait := progress.Wait; {
	case progress.Halt:
		return reconciler.Stalled("RolloutHalted", "an edit has failed on CrossplaneInstance %s, and goes no further; correct or undo it, or give the annotation %s a new value",
			packages.Some(progress.Failures), install.AnnotationRetry)
	case wait != nil && wait.Reason == rollout.WaitApproval:
		return reconciler.Waiting(wait.Reason, "%s; add %s to the annotation %s", wait.Message, p.config.Status.AwaitingApproval, install.AnnotationApproveWaves)
	case wait != nil:
		return reconciler.Waiting(wait.Reason, "%s", wait.Message)
	case progress.Outdated+progress.Moving > 0:
		return reconciler.Waiting("RollingOut", "an edit is coming up on %d instances, and has yet to reach %d", progress.Moving, progress.Outdated)
	}
	return reconciler.Done("Ready", "every entry can be installed, and no edit is on its way")
}
