// Package incident reads and writes the annotations with which whoever is on call holds, pins and expedites. It is pure.
package incident

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const (
	// LongestHold keeps a hold from becoming a way to opt out.
	LongestHold = 7 * 24 * time.Hour
	// MaxReasonBytes bounds what status repeats.
	MaxReasonBytes = 256

	clockSkew = 5 * time.Minute
)

func splitReason(value string) (head, reason string) {
	head, reason, _ = strings.Cut(strings.TrimSpace(value), " ")
	return head, shorten(reason)
}

func shorten(reason string) string {
	return strings.ToValidUTF8(strings.TrimSpace(reason[:min(len(reason), MaxReasonBytes)]), "")
}

// HoldKey is the Shoot's annotation for one registration, or for all if name is empty.
func HoldKey(name string) string {
	if name == "" {
		return install.AnnotationHoldUntil
	}
	return install.AnnotationHoldPrefix + name
}

// ParseHoldKey is the inverse of HoldKey.
func ParseHoldKey(key string) (name string, isHold bool) {
	if name, isHold = strings.CutPrefix(key, install.AnnotationHoldPrefix); isHold {
		return name, true
	}
	return "", key == install.AnnotationHoldUntil
}

// FormatHold returns the value of a hold's annotation.
func FormatHold(until time.Time, reason string) string {
	return strings.TrimSpace(until.UTC().Format(time.RFC3339) + " " + reason)
}

// ParseHold returns nil for an empty value, and for a hold that has ended.
func ParseHold(value string, now time.Time) (*install.Hold, error) {
	if value == "" {
		return nil, nil
	}
	head, reason := splitReason(value)
	until, err := time.Parse(time.RFC3339, head)
	switch until = until.Truncate(time.Second); {
	case err != nil:
		return nil, errors.New("it does not start with a time in RFC 3339, such as 2030-01-31T18:00:00Z")
	case until.After(now.Add(LongestHold + clockSkew)):
		return nil, errors.New("it is more than seven days ahead")
	case !until.After(now):
		return nil, nil
	}
	return &install.Hold{Until: metav1.NewTime(until), Reason: reason}, nil
}

// Later returns the hold that ends last. Either may be nil.
func Later(a, b *install.Hold) *install.Hold {
	if a == nil || b != nil && b.Until.After(a.Until.Time) {
		return b
	}
	return a
}

// HoldOn returns a Shoot's hold for a source's release, or nil. The error is for an annotation that holds nothing.
func HoldOn(shoot metav1.Object, source string, now time.Time) (hold *install.Hold, refused error) {
	for _, key := range []string{HoldKey(""), HoldKey(source)} {
		one, err := ParseHold(shoot.GetAnnotations()[key], now)
		if hold = Later(hold, one); err != nil {
			refused = fmt.Errorf("the Shoot's annotation %s holds nothing: %w", key, err)
		}
	}
	return hold, refused
}

// DescribeHold goes on from "held".
func DescribeHold(hold *install.Hold) string {
	text := "until " + hold.Until.UTC().Format(time.RFC3339)
	if hold.Object != "" {
		text += " by an annotation on " + hold.Object
	}
	return strings.TrimSuffix(text+": "+hold.Reason, ": ")
}

// FormatPin returns the value of a pin's annotation.
func FormatPin(pin install.Pin) string {
	encoded, _ := json.Marshal(pin) // Text and a time always encode.
	return string(encoded)
}

// PinOn returns a Shoot's pin for a registration, or nil. What cannot be read
// still pins, to whatever revision the shoot has, since somebody meant it to stay.
func PinOn(shoot metav1.Object, registration string, now time.Time) *install.Pin {
	value, pinned := shoot.GetAnnotations()[install.AnnotationPinPrefix+registration]
	if !pinned {
		return nil
	}
	pin := &install.Pin{}
	decoder := json.NewDecoder(strings.NewReader(value))
	if decoder.DisallowUnknownFields(); decoder.Decode(pin) != nil || len(pin.Revision) > 253 {
		return &install.Pin{Reason: shorten(value)}
	}
	if pin.Reason = shorten(pin.Reason); pin.Until == nil {
		return pin
	}
	if pin.Until.Time = pin.Until.Truncate(time.Second); !pin.Until.After(now) {
		return nil
	}
	return pin
}

// PinnedRevisions lists those that a Shoot's pins name, also where a pin has ended.
func PinnedRevisions(shoot metav1.Object) (revisions []string) {
	for key := range shoot.GetAnnotations() {
		if name, isPin := strings.CutPrefix(key, install.AnnotationPinPrefix); isPin {
			if pin := PinOn(shoot, name, time.Time{}); pin != nil && pin.Revision != "" {
				revisions = append(revisions, pin.Revision)
			}
		}
	}
	return revisions
}

// DescribePin goes on from "pinned".
func DescribePin(pin *install.Pin) string {
	text := "to its revision"
	if pin.Revision != "" {
		text = "to revision " + pin.Revision
	}
	if pin.Until != nil {
		text += " until " + pin.Until.UTC().Format(time.RFC3339)
	}
	return strings.TrimSuffix(text+": "+pin.Reason, ": ")
}

// FormatExpedite returns the value of the annotation that expedites a run.
func FormatExpedite(run int32, reason string) string { return fmt.Sprint(run, " ", reason) }

// Expedited returns the run that a registration expedites, or 0. A request without a reason is none.
func Expedited(registration metav1.Object) (run int32, reason string) {
	head, reason := splitReason(registration.GetAnnotations()[install.AnnotationExpedite])
	number, err := strconv.ParseInt(head, 10, 32)
	if err != nil || reason == "" {
		return 0, ""
	}
	return int32(number), reason
}
