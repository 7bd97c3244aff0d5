package crossplane

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

// lastOfV1 is the only minor version from which Crossplane 2.0 can be reached.
var lastOfV1 = minor{1, 20}

// longestPath bounds the steps that a message names.
const longestPath = 24

type minor struct{ major, minor uint64 }

func minorOf(version string) (minor, bool) {
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return minor{}, false
	}
	return minor{parsed.Major(), parsed.Minor()}, true
}

func (m minor) compare(other minor) int {
	return cmp.Or(cmp.Compare(m.major, other.major), cmp.Compare(m.minor, other.minor))
}

// IsVersion reports whether text can be a version of Crossplane.
func IsVersion(text string) bool {
	_, ok := minorOf(text)
	return ok && len(text) <= 63
}

// SameMinor reports whether two versions differ at most in their patch.
func SameMinor(a, b string) bool {
	first, okA := minorOf(a)
	second, okB := minorOf(b)
	return okA && okB && first == second
}

// CheckUpgrade refuses what can crash Crossplane's migration of its stored versions: a skipped minor
// version, and any lower one. From is empty for a shoot that has never had Crossplane.
func (c *Catalogue) CheckUpgrade(from, to string) *services.Refusal {
	item := services.Item{Component: services.Core(), Version: to}
	start, installed := minorOf(from)
	goal, valid := minorOf(to)
	if !installed || !valid || start == goal {
		return nil
	}
	if goal.compare(start) < 0 {
		return refuse(item, ReasonDowngrade, "the cluster has had Crossplane %s, and cannot go back to %s: a lower minor version may not read what it has stored; order %d.%d or the next minor version",
			from, to, start.major, start.minor)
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
func (c *Catalogue) after(m, goal minor) minor {
	last := minor{m.major, 0}
	if m.major == lastOfV1.major {
		last = lastOfV1
	}
	for _, entry := range c.entries[services.Core()] {
		if known, _ := minorOf(entry.Version); known.major == m.major && known.compare(last) > 0 {
			last = known
		}
	}
	if m.major < goal.major && m.compare(last) >= 0 {
		return minor{m.major + 1, 0}
	}
	return minor{m.major, m.minor + 1}
}

func (c *Catalogue) latestOf(m minor) string {
	latest := ""
	for _, version := range c.Orderable(services.Core()) {
		if known, _ := minorOf(version); known == m && (latest == "" || isNewer(version, latest)) {
			latest = version
		}
	}
	return cmp.Or(latest, fmt.Sprintf("%d.%d (not on offer: ask the operators)", m.major, m.minor))
}
