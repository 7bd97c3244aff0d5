package installation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	helm "helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/livestate"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/release"
)

const reportedPaths = 5

var errSuperseded = errors.New("the release has changed")

// running is the deployed release. It holds no manifest: that is read from the record when an object is in doubt.
type running struct {
	install.RunningRelease
	objects []tracked
	// ignore holds the rules under which the objects were verified.
	ignore []install.IgnoreRule
}

type tracked struct {
	id  release.ObjectID
	uid types.UID
	// latest is the object as it was last compared. It is nil for one that is in doubt.
	latest *livestate.Summary
	// drift is nil if it was in order then, and hold if it had no such annotation.
	drift *difference
	hold  *annotatedHold
}

// difference is drift that has not been repaired.
type difference struct {
	text    string
	deleted bool
	// rival is the GitOps controller that has caused it, if one has.
	rival string
}

func trackedAs(live release.Live) tracked {
	object := tracked{id: live.ID, latest: new(livestate.Summarize(live))}
	if live.Object != nil {
		object.uid, object.hold = live.Object.GetUID(), holdOf(live.Object)
	}
	return object
}

// track follows a release whose objects are in order as given.
func (s *slot) track(chart install.RunningRelease, objects []release.Live) {
	s.running = &running{RunningRelease: chart}
	var resources []schema.GroupVersionResource
	for _, live := range objects {
		s.running.objects = append(s.running.objects, trackedAs(live))
		if !slices.Contains(resources, live.ID.Resource) {
			resources = append(resources, live.ID.Resource)
		}
	}
	s.watcher.Follow(s.release, resources, s.wake)
}

// catchUp takes in what the watches have seen, and reports whether no object is in doubt.
func (s *slot) catchUp(version int, ignore []install.IgnoreRule) bool {
	if s.running == nil || int(s.running.HelmRevision) != version {
		s.running = nil
		return false
	}
	newRules, hadRules := !reflect.DeepEqual(s.running.ignore, ignore), len(s.running.ignore) > 0
	s.running.ignore = ignore
	for i, object := range s.running.objects {
		if object.latest == nil {
			continue
		}
		if latest, same := s.watcher.Latest(object.id, *object.latest); same && (!newRules || !hadRules && object.drift == nil) {
			*object.latest = latest
		} else {
			s.running.objects[i].latest = nil
		}
	}
	return !slices.ContainsFunc(s.running.objects, func(object tracked) bool { return object.latest == nil })
}

// followed is the running record or, until there is one, that of a failed try, whose objects can carry a hold too.
func followed(history release.History) *release.Record {
	if last := history.Last(); history.Running() == nil && last != nil && last.Status == helm.StatusFailed {
		return last
	}
	return history.Running()
}

// look brings what is known of the running release up to date, once in a pass. It only reads, and not even that while nothing changes.
func (p *pass) look(ctx context.Context, history release.History) error {
	switch record := followed(history); {
	case p.looked:
	case record == nil:
		p.slot.running = nil
	case !p.slot.catchUp(record.Version, p.releaseSlot().Settings.Ignore):
		p.lookErr = p.inspect(ctx, history)
	}
	p.looked = true
	return p.lookErr
}

// readStored reads the running record, once in a pass.
func (p *pass) readStored(ctx context.Context, history release.History) error {
	if p.stored != nil {
		return nil
	}
	stored, err := p.slot.releases.Stored(ctx, p.slot.release, *followed(history))
	// Objects also change when somebody runs helm, and the watch of records may not have said so yet.
	fresh, historyErr := p.slot.freshHistory(ctx)
	if last := fresh.Last(); historyErr == nil && (last == nil || last.ResourceVersion != history.Last().ResourceVersion) {
		return errSuperseded
	}
	if err = errors.Join(err, historyErr); err == nil {
		p.stored = stored
	}
	return err
}

// inspect compares the objects in doubt with the release's record.
func (p *pass) inspect(ctx context.Context, history release.History) (firstErr error) {
	if err := p.readStored(ctx, history); err != nil {
		return err
	}
	slot := p.releaseSlot()
	fresh := p.slot.running == nil || len(p.slot.running.objects) != len(p.stored.Objects)
	if fresh {
		objects := make([]release.Live, len(p.stored.Objects))
		for i, object := range p.stored.Objects {
			objects[i].ID = object.ID()
		}
		p.slot.track(p.stored.Running, objects)
		p.slot.running.ignore = slot.Settings.Ignore
	}
	for i, object := range p.stored.Objects {
		known := &p.slot.running.objects[i]
		if known.latest != nil && !fresh {
			continue
		}
		finding, err := p.slot.releases.Inspect(ctx, slot, object)
		if err != nil {
			// One object that cannot be read must not keep the others from repair.
			known.latest, known.drift, firstErr = nil, nil, cmp.Or(firstErr, err)
			continue
		}
		// A failed upgrade has applied its CRDs before its hooks, and objects may be stored by them already.
		upgraded := object.IsCRD() && history.Last().Version != followed(history).Version
		wasInOrder := known.drift == nil
		if *known = trackedAs(finding.Live); finding.Deleted || finding.Drifted() && !upgraded {
			known.drift = &difference{describe(finding), finding.Deleted, finding.Rival(p.installation.CreationTimestamp.Time)}
			// What a failed Helm action has changed is no drift.
			if wasInOrder && history.Intact() != nil {
				metrics.DriftDetections.Inc()
			}
		}
	}
	return firstErr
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
