package state

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

// The values of an Exception's Kind.
const (
	ExceptionHold        = "Hold"
	ExceptionPin         = "Pin"
	ExceptionHoldRefused = install.ReasonHoldRefused
	ExceptionDrift       = "Drift"
)

// Exception is something that keeps the hub from its usual work on a shoot. It is part of the JSON of status and why.
type Exception struct {
	Kind string `json:"kind"`
	// Shoot is namespace/name.
	Shoot string `json:"shoot"`
	// Install is absent for a hold on the whole shoot.
	Install string        `json:"install,omitempty"`
	Hold    *install.Hold `json:"hold,omitempty"`
	Pin     *install.Pin  `json:"pin,omitempty"`
	Message string        `json:"message"`
}

// Describe returns a line in which the shoot has a given name.
func (e Exception) Describe(shoot string) string {
	if e.Install == "" {
		return "everything on " + shoot + ": " + e.Message
	}
	return e.Install + " on " + shoot + ": " + e.Message
}

// ExceptionsOn reads the Shoot's own annotations, so that none is missed because the hub is down or the install has gone.
func ExceptionsOn(shoot *fleet.Shoot, installations []*install.ControllerInstallation, now time.Time) (exceptions []Exception) {
	add := func(e Exception) {
		e.Shoot = shoot.Namespace + "/" + shoot.Name
		exceptions = append(exceptions, e)
	}
	for _, key := range slices.Sorted(maps.Keys(shoot.Annotations)) {
		if name, isPin := strings.CutPrefix(key, install.AnnotationPinPrefix); isPin {
			if pin := incident.PinOn(shoot, name, now); pin != nil {
				add(Exception{Kind: ExceptionPin, Install: name, Pin: pin, Message: "pinned " + incident.DescribePin(pin)})
			}
		}
		name, isHold := incident.ParseHoldKey(key)
		switch hold, err := incident.ParseHold(shoot.Annotations[key], now); {
		case isHold && err != nil:
			add(Exception{Kind: ExceptionHoldRefused, Install: name, Message: "the annotation " + key + " holds nothing: " + err.Error()})
		case isHold && hold != nil:
			add(Exception{Kind: ExceptionHold, Install: name, Hold: hold, Message: "held " + incident.DescribeHold(hold)})
		}
	}
	for _, i := range installations {
		name := i.Spec.Source.Name
		if hold := i.Status.Hold; hold != nil && hold.Object != "" && hold.Until.After(now) {
			add(Exception{Kind: ExceptionHold, Install: name, Hold: hold, Message: "held " + incident.DescribeHold(hold)})
		}
		_, onShoot := incident.HoldOn(shoot, name, now)
		if held := meta.FindStatusCondition(i.Status.Conditions, install.ConditionHeld); held != nil && held.Reason == install.ReasonHoldRefused && onShoot == nil {
			add(Exception{Kind: ExceptionHoldRefused, Install: name, Message: held.Message})
		}
		if drifted := meta.FindStatusCondition(i.Status.Conditions, install.ConditionDrifted); drifted != nil && drifted.Status == metav1.ConditionTrue {
			add(Exception{Kind: ExceptionDrift, Install: name, Message: "not repaired: " + drifted.Message})
		}
	}
	return exceptions
}
