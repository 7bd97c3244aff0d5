package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Report is the JSON of `trellis doctor`. Scripts rely on it: add fields, but never rename or remove one. Lists are never null.
type Report struct {
	// Healthy is true if no check has a finding.
	Healthy bool `json:"healthy"`
	// Complete is true if no check has a gap.
	Complete bool    `json:"complete"`
	Checks   []Check `json:"checks"`
}

// Result is how a check ended.
type Result string

// The results, of which a finding has the first two.
const (
	Failed     Result = "Failed"
	Warning    Result = "Warning"
	NotChecked Result = "NotChecked"
	// Incomplete means that a part was checked, and nothing found there.
	Incomplete Result = "Incomplete"
	Passed     Result = "Passed"
)

// Check is one subject of the examination.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Looked says what was looked at.
	Looked     []string  `json:"checked"`
	Findings   []Finding `json:"findings"`
	NotChecked []Gap     `json:"notChecked"`
}

// Finding is one cause, with all that it affects.
type Finding struct {
	Severity Result `json:"severity"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	Fix      string `json:"fix"`
	// Commands mend all of Items, which may have their own in place of these.
	Commands []string `json:"commands,omitempty"`
	Items    []Item   `json:"items"`
}

// Item is one thing that a finding affects.
type Item struct {
	Name     string   `json:"name"`
	Detail   string   `json:"detail,omitempty"`
	Commands []string `json:"commands,omitempty"`
}

// Gap is something that was not checked.
type Gap struct {
	What string `json:"what"`
	Why  string `json:"why"`
	Fix  string `json:"fix,omitempty"`
	// Prevented is false if the command was not given what it needs, and true if it tried, or could not rely on the answer.
	Prevented bool `json:"prevented"`
}

// Prevented reports whether a check could not be made with what the command was given.
func (r *Report) Prevented() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool {
		return slices.ContainsFunc(c.NotChecked, func(gap Gap) bool { return gap.Prevented })
	})
}

func (c *Check) looked(format string, args ...any) {
	c.Looked = append(c.Looked, fmt.Sprintf(format, args...))
}

// found adds items to the finding that says the same, or else adds the finding.
func (c *Check) found(finding Finding, items ...Item) {
	i := slices.IndexFunc(c.Findings, func(f Finding) bool {
		return f.Reason == finding.Reason && f.Message == finding.Message && f.Fix == finding.Fix && f.Severity == finding.Severity
	})
	if i < 0 {
		finding.Items, i = []Item{}, len(c.Findings)
		c.Findings = append(c.Findings, finding)
	}
	c.Findings[i].Items = append(c.Findings[i].Items, items...)
}

func (c *Check) skipped(gap Gap) { c.NotChecked = append(c.NotChecked, gap) }

// failedTo records a request that failed.
func (c *Check) failedTo(what string, err error) {
	gap := Gap{What: what, Why: err.Error(), Prevented: true}
	if apierrors.IsForbidden(err) {
		gap.Why, gap.Fix = "you lack the right", "Run this as an administrator, or on the platform with the ClusterRole trellis-operator."
	}
	c.skipped(gap)
}

func (c *Check) conclude() {
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	switch {
	case len(c.Findings) > 0:
		c.Result = c.Findings[0].Severity
	case len(c.NotChecked) == 0:
		c.Result = Passed
	case len(c.Looked) == 0:
		c.Result = NotChecked
	default:
		c.Result = Incomplete
	}
}

func nameOf(kind string, object client.Object) string {
	return fmt.Sprintf("%s %s", kind, strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/"))
}
