package installation

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/log"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/livestate"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// An object is repaired at once so many times, and then only this often: whatever keeps changing it gets no fight.
const (
	repairBurst    = 30
	repairInterval = 30 * time.Second
)

const reportedPaths = 5

var errFight = errors.New("it keeps being changed")

// running is the deployed release. It holds no manifest: that is read from the record when an object is in doubt.
type running struct {
	install.RunningRelease
	objects []tracked
	// ignore holds the rules under which the objects were verified.
	ignore []install.IgnoreRule
}

type tracked struct {
	id release.ObjectID
	// latest was last known to be in order. It is nil for an object that is in doubt.
	latest *livestate.Summary
}

// track follows a release whose objects are in order as given.
func (s *slot) track(chart install.RunningRelease, objects []release.Live) {
	s.running = &running{RunningRelease: chart}
	var resources []schema.GroupVersionResource
	for _, live := range objects {
		summary := livestate.Summarize(live)
		s.running.objects = append(s.running.objects, tracked{id: live.ID, latest: &summary})
		if !slices.Contains(resources, live.ID.Resource) {
			resources = append(resources, live.ID.Resource)
		}
	}
	s.watcher.Follow(s.release, resources, s.wake)
}

func (r *running) doubtAll() {
	for i := range r.objects {
		r.objects[i].latest = nil
	}
}

// catchUp takes in what the watches have seen, and reports whether all objects are still in order.
func (s *slot) catchUp(version int, ignore []install.IgnoreRule) bool {
	if s.running == nil || int(s.running.HelmRevision) != version {
		s.running = nil
		return false
	}
	if len(s.running.ignore) > 0 && !reflect.DeepEqual(s.running.ignore, ignore) {
		s.running.doubtAll()
	}
	s.running.ignore = ignore
	for i, object := range s.running.objects {
		if object.latest == nil {
			continue
		}
		if latest, inOrder := s.watcher.Latest(object.id, *object.latest); inOrder {
			*object.latest = latest
		} else {
			s.running.objects[i].latest = nil
		}
	}
	return !slices.ContainsFunc(s.running.objects, func(object tracked) bool { return object.latest == nil })
}

// maintain repairs drift in the deployed release, and judges its health. While nothing changes it makes no request.
// It reports stale if only another deploy can help, because the shoot has lost a kind that the release uses.
func (p *pass) maintain(ctx context.Context, history release.History) (healthy reconciler.Outcome, stale bool) {
	var err error
	if !p.slot.catchUp(history.Running().Version, p.releaseSlot().Settings.Ignore) {
		err = p.verify(ctx, *history.Running(), *history.Last())
	}
	if p.slot.running != nil {
		p.installation.Status.Running = p.slot.running.DeepCopy()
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

var errSuperseded = errors.New("the release has changed")

// verify compares the objects in doubt with the release's record, and repairs those that differ.
func (p *pass) verify(ctx context.Context, record, newest release.Record) error {
	stored, err := p.slot.releases.Stored(ctx, p.slot.release, record)
	// Objects also change when somebody runs helm, and the watch of records may not have said so yet.
	history, historyErr := p.slot.freshHistory(ctx)
	if last := history.Last(); historyErr == nil && (last == nil || last.ResourceVersion != newest.ResourceVersion) {
		return errSuperseded
	}
	if err = errors.Join(err, historyErr); err != nil {
		return err
	}

	if p.slot.running == nil || len(p.slot.running.objects) != len(stored.Objects) {
		objects := make([]release.Live, len(stored.Objects))
		for i, object := range stored.Objects {
			objects[i].ID = object.ID()
		}
		p.slot.track(stored.Running, objects)
		p.slot.running.doubtAll()
		p.slot.running.ignore = p.releaseSlot().Settings.Ignore
	}
	// One object that cannot be repaired must not keep the others from it.
	for i, object := range stored.Objects {
		if p.slot.running.objects[i].latest != nil {
			continue
		}
		// A failed upgrade has applied its CRDs before its hooks, and objects may be stored by them already.
		upgraded := object.IsCRD() && newest.Version != record.Version
		if live, restoreErr := p.restore(ctx, object, upgraded); restoreErr == nil {
			summary := livestate.Summarize(live)
			p.slot.running.objects[i].latest = &summary
		} else if err == nil {
			err = restoreErr
		}
	}
	return err
}

func (p *pass) restore(ctx context.Context, object release.Object, upgraded bool) (release.Live, error) {
	finding, err := p.slot.releases.Inspect(ctx, p.releaseSlot(), object)
	if err != nil || !finding.Drifted() || upgraded && !finding.Deleted {
		return finding.Live, err
	}
	if !p.slot.mayRepair(finding.ID) {
		return finding.Live, fmt.Errorf("%s, and %w", describe(finding), errFight)
	}
	live, err := p.slot.releases.Repair(ctx, p.releaseSlot(), object)
	if err != nil {
		return live, err
	}
	metrics.DriftRepairs.Inc()
	// Names and map keys can be made from secrets too.
	change := p.secrets().Mask(describe(finding))
	log.FromContext(ctx).Info("Repaired drift", "drift", change)
	p.Events.Eventf(p.installation, nil, corev1.EventTypeNormal, "DriftRepaired", "Repair", "%s", reconciler.Shorten(change+", and was put back"))
	return live, nil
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

// describe names paths and never values.
func describe(finding release.Finding) string {
	if finding.Deleted {
		return fmt.Sprintf("%s was deleted", finding.ID)
	}
	text := fmt.Sprintf("%s was changed at %s", finding.ID, strings.Join(finding.Changed[:min(len(finding.Changed), reportedPaths)], ", "))
	if len(finding.Managers) > 0 {
		text += " by " + strings.Join(finding.Managers, ", ")
	}
	return text
}

// judge reports the first object that has failed or, if none has, the first that is not current.
func (p *pass) judge() reconciler.Outcome {
	verdict := reconciler.Done("Healthy", "all %d objects are current", len(p.slot.running.objects))
	for _, object := range p.slot.running.objects {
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
