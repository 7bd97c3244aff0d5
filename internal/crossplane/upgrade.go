package crossplane

import (
	"cmp"
	"fmt"
	"strings"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/minors"
)

// lastOfV1 is the only minor version from which Crossplane 2.0 can be reached.
var lastOfV1 = minors.Line{Major: 1, Minor: 20}

// longestPath bounds the steps that a message names.
const longestPath = 24

// IsVersion reports whether text can be a version of Crossplane.
func IsVersion(text string) bool {
	_, ok := minors.Parse(text)
	return ok && len(text) <= 63
}

// SameMinor reports whether two versions differ at most in their patch.
func SameMinor(a, b string) bool {
	first, okA := minors.Parse(a)
	second, okB := minors.Parse(b)
	return okA && okB && first == second
}

// CheckUpgrade refuses what can crash Crossplane's migration of its stored versions: a skipped minor
// version, and any lower one. From is empty for a shoot that has never had Crossplane.
func (c *Catalogue) CheckUpgrade(from, to string) *services.Refusal {
	item := services.Item{Component: services.Core(), Version: to}
	start, installed := minors.Parse(from)
	goal, valid := minors.Parse(to)
	if !installed || !valid || start == goal {
		return nil
	}
	if goal.Before(start) {
		return refuse(item, ReasonDowngrade, "the cluster has had Crossplane %s, and cannot go back to %s: a lower minor version may not read what it has stored; order %d.%d or the next minor version",
			from, to, start.Major, start.Minor)
	}
	var path []string
	for step := c.after(start, goal); step != goal && len(path) < longestPath; step = c.after(step, goal) {
		path = append(path, c.latestOf(step))
	}
	if len(path) == 0 {
		return nil
	}
	return refuse(item, ReasonSkippedMinor, "Crossplane is upgraded one minor version at a time: from %s, order %s, then %s", from, strings.Join(path, ", then "), to)
}

// after returns the next minor version on the way to a goal. Where a later major version ends, only the catalogue can tell.
func (c *Catalogue) after(m, goal minors.Line) minors.Line {
	last := minors.Line{Major: m.Major, Minor: 0}
	if m.Major == lastOfV1.Major {
		last = lastOfV1
	}
	for _, entry := range c.entries[services.Core()] {
		if known := minors.Of(entry.Version); known.Major == m.Major && last.Before(known) {
			last = known
		}
	}
	if m.Major < goal.Major && !m.Before(last) {
		return minors.Line{Major: m.Major + 1, Minor: 0}
	}
	return minors.Line{Major: m.Major, Minor: m.Minor + 1}
}

func (c *Catalogue) latestOf(m minors.Line) string {
	latest := ""
	for _, version := range c.orderable(services.Core()) {
		if known := minors.Of(version); known == m && (latest == "" || isNewer(version, latest)) {
			latest = version
		}
	}
	return cmp.Or(latest, fmt.Sprintf("%d.%d (not on offer: ask the operators)", m.Major, m.Minor))
}
