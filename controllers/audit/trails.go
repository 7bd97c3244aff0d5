package audit

import (
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
)

// trails is a watch's predicate that keeps each state in turn. A pass that read only the latest
// would miss a hold that was lifted at once, and the approval of an installation that is gone.
type trails struct {
	kind  string
	mu    sync.Mutex
	byKey map[types.NamespacedName]*trail
}

type trail struct {
	// unread holds the states that may lead to records, oldest first.
	unread []audit.Sighting
	// latest is nil once the object is gone.
	latest client.Object
	// ledger is ahead of the mark in the unread states.
	ledger audit.Ledger
}

func newTrails(kind string) *trails {
	return &trails{kind: kind, byKey: map[types.NamespacedName]*trail{}}
}

func (t *trails) Create(e event.CreateEvent) bool { return t.see(e.Object, false) }
func (t *trails) Delete(e event.DeleteEvent) bool { return t.see(e.Object, true) }
func (*trails) Generic(event.GenericEvent) bool   { return false }

func (t *trails) Update(e event.UpdateEvent) bool {
	// A watch that was interrupted can report a successor as a change.
	replaced := e.ObjectOld.GetUID() != e.ObjectNew.GetUID() && t.see(e.ObjectOld, true)
	return t.see(e.ObjectNew, false) || replaced
}

// see reports whether a pass is needed.
func (t *trails) see(object client.Object, gone bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := client.ObjectKeyFromObject(object)
	followed := t.byKey[key]
	if followed == nil || followed.latest == nil {
		if !audit.Concerns(object) {
			return false
		}
		if followed == nil {
			followed = &trail{}
			t.byKey[key] = followed
		}
	}
	matters := gone || followed.latest == nil || differs(followed.latest, object)
	if matters {
		followed.unread = append(followed.unread, audit.Sighting{Kind: t.kind, Object: object, Gone: gone, At: time.Now()})
	}
	if followed.latest = object; gone {
		followed.latest = nil
	}
	return matters
}

func differs(before, after client.Object) bool {
	if was, is := before.(*install.ControllerInstallation); is && !equality.Semantic.DeepEqual(was.Status.Hold, after.(*install.ControllerInstallation).Status.Hold) {
		return true
	}
	return !maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

// next returns the oldest unread state, or else the latest as of now, and the ledger to compare it with.
func (t *trails) next(key types.NamespacedName) (audit.Sighting, audit.Ledger, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	followed := t.byKey[key]
	if followed == nil {
		return audit.Sighting{}, audit.Ledger{}, false
	}
	if len(followed.unread) == 0 {
		followed.unread = []audit.Sighting{{Kind: t.kind, Object: followed.latest, At: time.Now()}}
	}
	sighting := followed.unread[0]
	if followed.ledger.UID != sighting.Object.GetUID() {
		followed.ledger = audit.LedgerOf(sighting.Object)
	}
	return sighting, followed.ledger, true
}

// done ends the reading of what next has returned, and reports whether nothing else is unread.
func (t *trails) done(key types.NamespacedName, ledger audit.Ledger) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	followed := t.byKey[key]
	if followed.unread, followed.ledger = followed.unread[1:], ledger; len(followed.unread) > 0 {
		return false
	}
	if followed.unread = nil; followed.latest == nil {
		delete(t.byKey, key)
	}
	return true
}
