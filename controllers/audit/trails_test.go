package audit

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func shootWithPin(uid types.UID, pinned bool) *fleet.Shoot {
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: "eu", UID: uid}}
	if pinned {
		shoot.Annotations = map[string]string{install.AnnotationPinPrefix + "web": "stay"}
	}
	return shoot
}

func drain(t *trails) (events []string) {
	key := types.NamespacedName{Name: "eu"}
	for last := false; !last; {
		sighting, ledger, found := t.next(key)
		if !found {
			break
		}
		advance := ledger.See(sighting)
		for _, record := range advance.Records {
			events = append(events, fmt.Sprint(record.Object.UID, " ", record.Event))
		}
		last = t.done(key, advance.Ledger)
	}
	return events
}

func TestTrailsKeepWhatHappensBetweenPasses(t *testing.T) {
	followed := newTrails("Shoot")
	plain, pinned, successor := shootWithPin("a", false), shootWithPin("a", true), shootWithPin("b", true)
	if followed.Create(event.CreateEvent{Object: plain}) || len(followed.byKey) > 0 {
		t.Error("an object with nothing to record is followed")
	}
	followed.Update(event.UpdateEvent{ObjectOld: plain, ObjectNew: pinned})
	if followed.Update(event.UpdateEvent{ObjectOld: pinned, ObjectNew: pinned.DeepCopy()}) {
		t.Error("a change of status costs a pass")
	}
	followed.Update(event.UpdateEvent{ObjectOld: pinned, ObjectNew: plain})
	followed.Update(event.UpdateEvent{ObjectOld: plain, ObjectNew: successor})
	if got, want := drain(followed), []string{"a pin.placed", "a pin.ended", "b pin.placed"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if again := drain(followed); len(again) > 0 {
		t.Errorf("a pass before the mark has arrived repeats %v", again)
	}

	followed.Delete(event.DeleteEvent{Object: successor})
	if got := drain(followed); !slices.Equal(got, []string{"b pin.ended"}) || len(followed.byKey) > 0 {
		t.Errorf("after the deletion: %v, and %d trails", got, len(followed.byKey))
	}
}
