package installation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// An object is repaired at once so many times, and then only this often: whatever keeps changing it gets no fight.
const (
	repairBurst    = 30
	repairInterval = 30 * time.Second
)

var errFight = errors.New("it keeps being changed")

// maintain repairs drift in the deployed release, and judges its health. While nothing changes it makes no request.
// It reports stale if only another deploy can help, because the shoot has lost a kind that the release uses.
func (p *pass) maintain(ctx context.Context, history release.History) (healthy reconciler.Outcome, stale bool) {
	err := p.look(ctx, history)
	if p.slot.running != nil && !errors.Is(err, errSuperseded) {
		p.installation.Status.Running = p.slot.running.DeepCopy()
		drifted := slices.DeleteFunc(slices.Clone(p.slot.running.objects), func(object tracked) bool { return object.drift == nil })
		if change := p.handWork(history); change != nil {
			drifted = slices.Insert(drifted, 0, *change)
		}
		rival := slices.IndexFunc(drifted, func(object tracked) bool { return object.drift.rival != "" })
		switch {
		case len(drifted) > 0 && (p.installation.Status.Hold != nil || p.revision.Spec.Repair == install.RepairReport):
			p.reportDrift(ctx, drifted)
		case rival >= 0:
			return p.yieldTo(drifted[rival].drift.rival, p.secrets().Mask(drifted[rival].drift.text)), false
		default:
			meta.RemoveStatusCondition(&p.installation.Status.Conditions, install.ConditionDrifted)
			err = cmp.Or(p.repair(ctx, history), err)
		}
	}
	if err == nil {
		return p.judge(), false
	}

	message := p.secrets().Mask(err.Error())
	switch cause := release.CauseOf(err); {
	case errors.Is(err, errSuperseded):
		return reconciler.Silent().Within(0), false
	case errors.Is(err, errFight):
		return reconciler.Stalled("Contested", "%s; stop that, or list those paths in spec.helm.ignore", message).Within(repairInterval), false
	case cause == release.MissingKind:
		return reconciler.Stalled(string(cause), "%s", message), true
	case cause == release.Conflict:
		return reconciler.Stalled(string(cause), "%s", message), false
	}
	return reconciler.Failed("RepairFailed", errors.New(message)), false
}

// handWork is somebody's helm command as drift of the release's first object, since an event needs one. It is nil without such a command.
func (p *pass) handWork(history release.History) *tracked {
	if !isOverwritten(history, p.goal()) || p.slot.running == nil || len(p.slot.running.objects) == 0 {
		return nil
	}
	first := p.slot.running.objects[0]
	first.drift = &difference{text: fmt.Sprintf("revision %d of release %s was made by running helm", history.Last().Version, p.slot.release)}
	return &first
}

// yieldTo counts only writes since the installation was made, which is what lets a new one take the release back.
func (p *pass) yieldTo(rival, evidence string) reconciler.Outcome {
	return reconciler.Stalled(install.ReasonOwnerActive, "%s still writes release %s, so the hub leaves it alone (%s). Stop that, and then run `kubectl delete controllerinstallation -n %s %s`, which uninstalls nothing",
		rival, p.slot.release, evidence, p.installation.Namespace, p.installation.Name)
}

// repair goes on past an object that cannot be repaired.
func (p *pass) repair(ctx context.Context, history release.History) (firstErr error) {
	for i := range p.slot.running.objects {
		known := &p.slot.running.objects[i]
		if known.drift == nil {
			continue
		}
		if !p.slot.mayRepair(known.id) {
			firstErr = cmp.Or(firstErr, fmt.Errorf("%s, and %w", known.drift.text, errFight))
			continue
		}
		if err := p.readStored(ctx, history); err != nil {
			return err
		}
		live, err := p.slot.releases.Repair(ctx, p.releaseSlot(), p.stored.Objects[i])
		if err != nil {
			metrics.DriftRepairFailures.Inc()
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		metrics.DriftRepairs.Inc()
		// Names and map keys can be made from secrets too.
		change := p.secrets().Mask(known.drift.text)
		log.FromContext(ctx).Info("Repaired drift", "drift", change)
		p.Events.Eventf(p.installation, nil, corev1.EventTypeNormal, "DriftRepaired", "Repair", "%s", reconciler.Shorten(change+", and was put back"))
		*known = trackedAs(live)
		p.tell(ctx, *known, "DriftRepaired", reconciler.Shorten(change)+", and Trellis has put it back. "+howToHold(live.ID))
	}
	return firstErr
}

// reportDrift leaves an event only for news, so that neither a restart nor a later pass writes one.
func (p *pass) reportDrift(ctx context.Context, drifted []tracked) {
	message, reason := p.secrets().Mask(drifted[0].drift.text), "ReportOnly"
	if len(drifted) > 1 {
		message += fmt.Sprintf(", and %d more have drifted", len(drifted)-1)
	}
	if p.installation.Status.Hold != nil {
		reason = reasonHeld
	}
	if p.setIfNews(install.ConditionDrifted, metav1.ConditionTrue, reason, message) && reason != reasonHeld {
		metrics.DriftReports.Inc()
		p.Events.Eventf(p.installation, nil, corev1.EventTypeWarning, "DriftDetected", "Report", "%s", reconciler.Shorten(message))
		p.tell(ctx, drifted[0], "DriftDetected", reconciler.Shorten(message)+". Trellis only reports this, and its next upgrade puts it back.")
	}
}

// setIfNews sets a condition, and reports whether its message is another than before.
func (p *pass) setIfNews(conditionType string, status metav1.ConditionStatus, reason, message string) bool {
	before := meta.FindStatusCondition(p.installation.Status.Conditions, conditionType)
	news := before == nil || before.Message != reconciler.Shorten(message)
	reconciler.SetCondition(p.installation, conditionType, status, reason, message)
	return news
}

// tell leaves an event in the shoot. What it tells of has happened, so a failure is only logged.
func (p *pass) tell(ctx context.Context, about tracked, reason, message string) {
	if err := p.slot.herald.Tell(ctx, about.id, about.uid, reason, message); err != nil {
		log.FromContext(ctx).Error(errors.New(p.secrets().Mask(err.Error())), "Could not leave an event in the shoot")
	}
}

func (s *slot) mayRepair(id release.ObjectID) bool {
	if s.repairs == nil {
		s.repairs = map[release.ObjectID]*rate.Limiter{}
	}
	if s.repairs[id] == nil {
		s.repairs[id] = rate.NewLimiter(rate.Every(repairInterval), repairBurst)
	}
	return s.repairs[id].Allow()
}

// judge reports the first object that has failed or, if none has, the first that is missing or not current.
func (p *pass) judge() reconciler.Outcome {
	verdict := reconciler.Done("Healthy", "all %d objects are current", len(p.slot.running.objects))
	for _, object := range p.slot.running.objects {
		if object.drift != nil && object.drift.deleted && verdict.IsDone() {
			verdict = reconciler.Waiting(install.ConditionDrifted, "%s, and the hub may not put it back", p.secrets().Mask(object.drift.text))
		}
		health := object.latest.Health
		if health == "" || health == status.CurrentStatus {
			continue
		}
		message := p.secrets().Mask(fmt.Sprintf("%s: %s", object.id, object.latest.Message))
		if health == status.FailedStatus {
			return reconciler.Stalled("Unhealthy", "%s", message)
		}
		if verdict.IsDone() {
			verdict = reconciler.Waiting("Progressing", "%s", message)
		}
	}
	return verdict
}
