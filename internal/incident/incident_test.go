package incident

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func TestParseHold(t *testing.T) {
	for value, want := range map[string]string{
		"2030-01-01T16:00:00Z":                    "until 2030-01-01T16:00:00Z",
		" 2030-01-01T16:00:00.5+02:00  two words": "until 2030-01-01T14:00:00Z: two words",
		"2030-01-08T12:00:00Z":                    "until 2030-01-08T12:00:00Z",
		"2030-01-01T12:00:00Z":                    "none",
		"":                                        "none",
		"2030-01-09T12:00:00Z":                    "more than seven days",
		"4h":                                      "RFC 3339",
		"2030-01-01 16:00":                        "RFC 3339",
	} {
		have := "none"
		if hold, err := ParseHold(value, now); err != nil {
			have = err.Error()
		} else if hold != nil {
			have = DescribeHold(hold)
		}
		if !strings.Contains(have, want) {
			t.Errorf("%q gives %q, want %q", value, have, want)
		}
	}
}

func TestParseHoldKey(t *testing.T) {
	for _, want := range []string{"", "app"} {
		if name, isHold := ParseHoldKey(HoldKey(want)); !isHold || name != want {
			t.Errorf("%s gives %q and %t", HoldKey(want), name, isHold)
		}
	}
	if _, isHold := ParseHoldKey(install.AnnotationPinPrefix + "app"); isHold {
		t.Error("a pin passes for a hold")
	}
}

func TestHoldOn(t *testing.T) {
	lasting := func(hours time.Duration, reason string) string { return FormatHold(now.Add(hours*time.Hour), reason) }
	shoot := &metav1.ObjectMeta{Annotations: map[string]string{
		install.AnnotationHoldUntil: lasting(2, "all"), HoldKey("short"): lasting(1, "own"), HoldKey("long"): lasting(3, "own"), HoldKey("bad"): "4h",
	}}
	for source, want := range map[string]string{"": "all", "other": "all", "short": "all", "long": "own", "bad": "all"} {
		if hold, refused := HoldOn(shoot, source, now); hold == nil || hold.Reason != want || (refused != nil) != (source == "bad") {
			t.Errorf("%q has %+v and %v, want the hold %q", source, hold, refused, want)
		}
	}
}

func TestPinOn(t *testing.T) {
	for value, want := range map[string]string{
		`{"revision": "a", "reason": "x"}`:                   "to revision a: x",
		`{"revision": "a", "until": "2030-01-02T00:00:00Z"}`: "to revision a until 2030-01-02T00:00:00Z",
		`{"revision": "a", "until": "2030-01-01T00:00:00Z"}`: "none",
		`{"version": "a"}`:     `to its revision: {"version": "a"}`,
		"waits for the vendor": "to its revision: waits for the vendor",
	} {
		have := "none"
		if pin := PinOn(&metav1.ObjectMeta{Annotations: map[string]string{install.AnnotationPinPrefix + "app": value}}, "app", now); pin != nil {
			have = DescribePin(pin)
		}
		if have != want {
			t.Errorf("%s gives %q, want %q", value, have, want)
		}
	}
}
