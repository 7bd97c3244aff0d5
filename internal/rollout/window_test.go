package rollout

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func window(start string, hours time.Duration, zone string, days ...fleet.Weekday) fleet.MaintenanceWindow {
	return fleet.MaintenanceWindow{Days: days, Start: start, Duration: metav1.Duration{Duration: hours * time.Hour}, TimeZone: zone}
}

func TestNextWindow(t *testing.T) {
	for _, tc := range []struct {
		why, now, want string
		windows        []fleet.MaintenanceWindow
	}{
		{"without windows it is always open", "2026-01-05T12:00:00Z", "2026-01-05T12:00:00Z", nil},
		{"it is open at its start", "2026-01-05T22:00:00Z", "2026-01-05T22:00:00Z", []fleet.MaintenanceWindow{window("22:00", 4, "")}},
		{"and closed at its end", "2026-01-06T02:00:00Z", "2026-01-06T22:00:00Z", []fleet.MaintenanceWindow{window("22:00", 4, "")}},
		{"Sunday's window reaches into Monday", "2026-01-05T01:00:00Z", "2026-01-05T01:00:00Z", []fleet.MaintenanceWindow{window("22:00", 4, "", "Sunday")}},
		{"the day is the zone's, not UTC's", "2026-01-04T12:00:00Z", "2026-01-04T16:00:00Z", []fleet.MaintenanceWindow{window("01:00", 1, "Asia/Tokyo", "Monday")}},
		{"it follows summer time", "2026-03-28T22:30:00Z", "2026-03-29T20:00:00Z", []fleet.MaintenanceWindow{window("22:00", 1, "Europe/Berlin")}},
		{"one just missed is a week away", "2026-01-05T12:00:00Z", "2026-01-12T10:00:00Z", []fleet.MaintenanceWindow{window("10:00", 1, "", "Monday")}},
		{"the soonest of several", "2026-01-05T12:00:00Z", "2026-01-06T10:00:00Z", []fleet.MaintenanceWindow{window("10:00", 1, "", "Friday"), window("10:00", 1, "", "Tuesday")}},
	} {
		now, _ := time.Parse(time.RFC3339, tc.now)
		if got, err := NextWindow(tc.windows, now); err != nil || got.UTC().Format(time.RFC3339) != tc.want {
			t.Errorf("%s: got %s, %v; want %s", tc.why, got.UTC(), err, tc.want)
		}
	}
	if _, err := NextWindow([]fleet.MaintenanceWindow{window("10:00", 1, "Europe/Atlantis")}, epoch); err == nil || !strings.Contains(err.Error(), `[0].timeZone: "Europe/Atlantis"`) {
		t.Errorf("an unknown zone gave %v", err)
	}
}
