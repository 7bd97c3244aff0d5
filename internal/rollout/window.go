package rollout

import (
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // The hub's image may have no zone files.

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// NextWindow returns now if a window is open or there is none, and else when the next one opens.
func NextWindow(windows []fleet.MaintenanceWindow, now time.Time) (time.Time, error) {
	var next time.Time
	for i, window := range windows {
		zone, err := time.LoadLocation(window.TimeZone)
		if err != nil || window.TimeZone == "Local" {
			return time.Time{}, fmt.Errorf("spec.maintenanceWindows[%d].timeZone: %q is not an IANA time zone", i, window.TimeZone)
		}
		start, err := time.Parse("15:04", window.Start)
		if err != nil {
			return time.Time{}, fmt.Errorf("spec.maintenanceWindows[%d].start: %q is not HH:MM", i, window.Start)
		}
		year, month, today := now.In(zone).Date()
		// A window can last a week, so one that opened that long ago may still be open.
		for day := today - 7; day <= today+7; day++ {
			opens := time.Date(year, month, day, start.Hour(), start.Minute(), 0, 0, zone)
			weekday := fleet.Weekday(time.Date(year, month, day, 12, 0, 0, 0, zone).Weekday().String())
			switch {
			case len(window.Days) > 0 && !slices.Contains(window.Days, weekday):
			case !opens.After(now) && now.Before(opens.Add(window.Duration.Duration)):
				return now, nil
			case opens.After(now) && (next.IsZero() || opens.Before(next)):
				next = opens
			}
		}
	}
	if len(windows) == 0 {
		return now, nil
	}
	return next, nil
}
