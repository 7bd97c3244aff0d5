package audit

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

// statusHold stands for an annotation's key, for a hold that was made inside a shoot. No annotation can have it.
const statusHold = "status:hold"

// A hold that is too far ahead comes into force as time passes.
const refusedHoldRecheck = time.Minute

var recordedKeys = []string{
	install.AnnotationExpedite, install.AnnotationRolloutPaused, install.AnnotationApproveWaves,
	install.AnnotationUndo, install.AnnotationRetry, install.AnnotationApproveRemoval, fleet.AnnotationRollOut,
}

// endOf holds the events of what lasts.
var endOf = map[Event]Event{HoldPlaced: HoldEnded, PinPlaced: PinEnded, RolloutPaused: RolloutResumed}

// IsRecorded reports whether writing an annotation leads to a record.
func IsRecorded(key string) bool {
	_, isHold := incident.ParseHoldKey(key)
	return isHold || slices.Contains(recordedKeys, key) || strings.HasPrefix(key, install.AnnotationPinPrefix)
}

// Concerns reports whether an object has anything to record, or has had.
func Concerns(object metav1.Object) bool {
	for key := range object.GetAnnotations() {
		if key == common.AnnotationAudit || IsRecorded(strings.TrimPrefix(key, common.AnnotationRequesterPrefix)) {
			return true
		}
	}
	return holdInShoot(object) != nil
}

// holdInForce returns the one of an installation's holds that ends last, which is all that its status shows.
func holdInForce(object metav1.Object) *install.Hold {
	if installation, is := object.(*install.ControllerInstallation); is {
		return installation.Status.Hold
	}
	return nil
}

func holdInShoot(object metav1.Object) *install.Hold {
	if hold := holdInForce(object); hold != nil && hold.Object != "" {
		return hold
	}
	return nil
}

// act is something that somebody has asked for, and that is in force.
type act struct {
	Event  Event        `json:"event"`
	Until  *metav1.Time `json:"until,omitempty"`
	Change Change       `json:"change,omitzero"`
}

// acts holds them by their annotation's key. One that lists several has a space and the item after it.
type acts map[string]act

// actsOn reads an object as the controllers do that obey it. The wait is not zero if it should be read again.
func actsOn(object metav1.Object, now time.Time) (found acts, wait time.Duration) {
	found = acts{}
	annotations := object.GetAnnotations()
	switch object := object.(type) {
	case *fleet.Shoot:
		wait = found.addIncidents(object, now)
	case *fleet.ShootClass:
		if revision := annotations[fleet.AnnotationRollOut]; revision != "" {
			found[fleet.AnnotationRollOut] = act{Event: RolloutApproved, Change: Change{Revision: clip(revision)}}
		}
	case *services.ProviderConfig:
		found.addSteering(object, "")
	case *install.ControllerRegistration:
		found.addSteering(object, object.Name)
		found.addRemoval(object, Change{Registration: object.Name})
		if run, reason := incident.Expedited(object); run > 0 {
			found[install.AnnotationExpedite] = act{Event: RolloutExpedited, Change: Change{Registration: object.Name, Run: run, Reason: reason}}
		}
		if run := runOf(annotations[install.AnnotationUndo]); run > 0 {
			found[install.AnnotationUndo] = act{Event: RolloutUndone, Change: Change{Registration: object.Name, Run: run}}
		}
	case *install.ControllerInstallation:
		source := object.Spec.Source.Name
		found.addRemoval(object, Change{Registration: source})
		if hold := holdInShoot(object); hold != nil && hold.Until.After(now) {
			found[statusHold] = act{Event: HoldPlaced, Until: &hold.Until, Change: Change{Registration: source, Reason: hold.Reason, HeldObject: hold.Object, Manager: hold.Manager}}
		}
	}
	return found, wait
}

func (a acts) addIncidents(shoot *fleet.Shoot, now time.Time) (wait time.Duration) {
	for key, value := range shoot.Annotations {
		if name, isPin := strings.CutPrefix(key, install.AnnotationPinPrefix); isPin {
			if pin := incident.PinOn(shoot, name, now); pin != nil {
				a[key] = act{Event: PinPlaced, Until: pin.Until, Change: Change{Registration: name, Revision: pin.Revision, Reason: pin.Reason}}
			}
		} else if name, isHold := incident.ParseHoldKey(key); isHold {
			if hold, err := incident.ParseHold(value, now); err != nil {
				wait = refusedHoldRecheck
			} else if hold != nil {
				a[key] = act{Event: HoldPlaced, Until: &hold.Until, Change: Change{Registration: name, Reason: hold.Reason}}
			}
		}
	}
	return wait
}

// addSteering reads what the rollouts of registrations and of Crossplane share.
func (a acts) addSteering(object metav1.Object, registration string) {
	annotations := object.GetAnnotations()
	if common.HasFlag(object, install.AnnotationRolloutPaused) {
		a[install.AnnotationRolloutPaused] = act{Event: RolloutPaused, Change: Change{Registration: registration}}
	}
	if attempt := annotations[install.AnnotationRetry]; attempt != "" {
		a[install.AnnotationRetry+" "+clip(attempt)] = act{Event: RolloutRetried, Change: Change{Registration: registration, Run: runOf(attempt)}}
	}
	for token := range strings.SplitSeq(annotations[install.AnnotationApproveWaves], ",") {
		token = clip(strings.TrimSpace(token))
		if revision, wave, whole := strings.Cut(token, "/"); whole {
			a[install.AnnotationApproveWaves+" "+token] = act{Event: RolloutApproved, Change: Change{Registration: registration, Revision: revision, Wave: wave}}
		}
	}
}

func (a acts) addRemoval(object metav1.Object, change Change) {
	if change.Token = clip(object.GetAnnotations()[install.AnnotationApproveRemoval]); change.Token != "" {
		a[install.AnnotationApproveRemoval] = act{Event: RemovalApproved, Change: change}
	}
}

// runOf returns 0 for what is no number.
func runOf(text string) int32 {
	run, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0
	}
	return int32(run)
}

// clip bounds a user's text. It leaves room for a revision and a wave.
func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), 512)], "") }
