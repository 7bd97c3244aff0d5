package compat

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	testdata     = "testdata"
	reviewedFile = "testdata/reviewed.txt"
)

// listing holds promises, a line each, under headings. Later code keeps them if its listing has every line.
type listing map[string]map[string]bool

func (l listing) add(heading, format string, args ...any) {
	l.imply(heading, format, args...)
	l[heading][fmt.Sprintf(format, args...)] = true
}

// imply adds a weaker form of a promise. It is not stored, but it keeps the promise of an earlier release.
func (l listing) imply(heading, format string, args ...any) {
	if l[heading] == nil {
		l[heading] = map[string]bool{}
	}
	line := fmt.Sprintf(format, args...)
	if _, has := l[heading][line]; !has {
		l[heading][line] = false
	}
}

func (l listing) text() []byte {
	var text []byte
	for _, heading := range slices.Sorted(maps.Keys(l)) {
		text = fmt.Appendln(text, heading)
		for _, line := range slices.Sorted(maps.Keys(l[heading])) {
			if l[heading][line] {
				text = fmt.Appendf(text, "\t%s\n", line)
			}
		}
	}
	return text
}

func parseListing(text []byte) listing {
	parsed, heading := listing{}, ""
	for line := range strings.Lines(string(text)) {
		if line, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t"); indented {
			parsed.add(heading, "%s", line)
		} else {
			heading, parsed[line] = line, map[string]bool{}
		}
	}
	return parsed
}

// breach is a promise that is not kept.
type breach struct {
	text string
	// doubtful means that only a person can tell whether it harms anybody.
	doubtful bool
}

// breachesOf returns the promises of an earlier release that this listing lacks.
func (l listing) breachesOf(earlier []byte) (breaches []breach) {
	for heading, lines := range parseListing(earlier) {
		if l[heading] == nil {
			breaches = append(breaches, breach{text: heading + " is gone"})
			continue
		}
		for line := range lines {
			if _, kept := l[heading][line]; !kept {
				breaches = append(breaches, breach{text: heading + ": no longer " + line, doubtful: strings.HasSuffix(line, isComparable)})
			}
		}
	}
	return breaches
}

// keep is the whole check for a listing that needs nothing from a snapshot.
func keep(t *testing.T, file string, now listing) {
	t.Helper()
	Each(t, testdata,
		func(t *testing.T, s Snapshot) { s.Write(t, file, now.text()) },
		func(t *testing.T, s Snapshot) { report(t, now.breachesOf(s.Read(t, file))) })
}

func report(t *testing.T, breaches []breach) {
	t.Helper()
	reviewed, err := os.ReadFile(reviewedFile)
	must(t, err)
	for _, complaint := range complaints(breaches, string(reviewed)) {
		t.Error(complaint)
	}
}

// complaints leaves out the doubtful breaches that are listed as reviewed, each below a comment that says why.
func complaints(breaches []breach, reviewed string) (all []string) {
	lines := strings.Split(strings.ReplaceAll(reviewed, "\r\n", "\n"), "\n")
	for _, b := range breaches {
		switch at := slices.Index(lines, b.text); {
		case !b.doubtful:
			all = append(all, b.text)
		case at < 1 || !strings.HasPrefix(lines[at-1], "# "):
			all = append(all, b.text+"\nIf that harms nobody, put the line above into "+reviewedFile+", below a comment that says why.")
		}
	}
	slices.Sort(all)
	return all
}

// wantBreaches takes a doubtful breach with a question mark in front.
func wantBreaches(t *testing.T, why string, breaches []breach, want ...string) {
	t.Helper()
	var got []string
	for _, b := range breaches {
		if b.doubtful {
			b.text = "? " + b.text
		}
		got = append(got, b.text)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("%s (-want +got):\n%s", why, diff)
	}
}

func TestOnlyADoubtfulBreachCanBeReviewedAway(t *testing.T) {
	for _, row := range []struct {
		why, reviewed     string
		doubtful, excused bool
	}{
		{"reviewed, with a reason", "# It guards a new field.\nchange\n", true, true},
		{"not reviewed", "# It guards a new field.\nanother change\n", true, false},
		{"reviewed without a reason", "\nchange\n", true, false},
		{"a sure break", "# Nobody uses it.\nchange\n", false, false},
	} {
		if got := complaints([]breach{{"change", row.doubtful}}, row.reviewed); (len(got) == 0) != row.excused {
			t.Errorf("%s: complaints are %q", row.why, got)
		}
	}
}
