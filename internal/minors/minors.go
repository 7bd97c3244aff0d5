// Package minors compares chart versions by their major and minor numbers.
package minors

import (
	"cmp"

	"github.com/Masterminds/semver/v3"
)

// Line is the versions that share a major and a minor number.
type Line struct{ Major, Minor uint64 }

// Parse returns false for what is no version.
func Parse(version string) (Line, bool) {
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return Line{}, false
	}
	return Line{parsed.Major(), parsed.Minor()}, true
}

// Of returns the zero Line for what is no version, which a chart cannot have.
func Of(version string) Line {
	line, _ := Parse(version)
	return line
}

// Before reports whether the line is older than another.
func (l Line) Before(other Line) bool {
	return cmp.Or(cmp.Compare(l.Major, other.Major), cmp.Compare(l.Minor, other.Minor)) < 0
}

// Precedes reports whether another line can be the next. Nothing tells which minor version is a major's last.
func (l Line) Precedes(other Line) bool {
	return other == Line{l.Major, l.Minor + 1} || other == Line{l.Major + 1, 0}
}
