package rollout

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// budgetSettle is how long the budget waits for an edit, which may be many requests, to show its whole size.
const budgetSettle = 5 * time.Second

// Removals is what to do about a registration's held releases.
type Removals struct {
	// Approve are the installations to annotate with their tokens, after the record is written.
	Approve []*install.ControllerInstallation
	// Held are those that go on waiting, or nil.
	Held *install.HeldRemovals
	// Next is when the budget decides, or zero.
	Next time.Time
}

// JudgeRemovals applies the registration's approval and its budget, which it charges to record.
// An installation without spec.removal is one that demand has yet to mark, so the set is not whole yet.
func JudgeRemovals(registration *install.ControllerRegistration, record *install.RolloutSpec, held []*install.ControllerInstallation, now time.Time) Removals {
	var r Removals
	if len(held) == 0 {
		record.ApprovedRemovals = nil
	}
	if len(held) == 0 || slices.ContainsFunc(held, func(installation *install.ControllerInstallation) bool { return installation.Spec.Removal == nil }) {
		return r
	}
	if registration.Annotations[install.AnnotationApproveRemoval] == tokenOf(held) {
		// Once some are annotated, the rest no longer match the token.
		record.ApprovedRemovals = tokensOf(held)
	}

	var waiting, fresh []*install.ControllerInstallation
	var newest time.Time
	for _, installation := range held {
		switch removal := installation.Spec.Removal; {
		case slices.Contains(record.ApprovedRemovals, removal.Token), slices.ContainsFunc(record.BudgetSpent, func(entry install.BudgetEntry) bool { return entry.Removal == removal.Token }):
			r.Approve = append(r.Approve, installation)
		case record.BudgetExceededAt != nil && !record.BudgetExceededAt.Before(&removal.Since):
			// Otherwise the last few of a bad edit would fit the budget while it is being undone.
			waiting = append(waiting, installation)
		default:
			if fresh = append(fresh, installation); removal.Since.After(newest) {
				newest = removal.Since.Time
			}
		}
	}

	spent := slices.DeleteFunc(slices.Clone(record.BudgetSpent), func(entry install.BudgetEntry) bool { return now.Sub(entry.At.Time) > time.Hour })
	switch {
	case len(fresh) == 0:
	case len(spent)+len(fresh) > int(registration.Spec.Removal.BudgetPerHour) || record.BudgetExceededAt != nil && newest.Sub(record.BudgetExceededAt.Time) < budgetSettle:
		record.BudgetExceededAt, waiting = new(metav1.NewMicroTime(newest)), append(waiting, fresh...)
	case now.Before(newest.Add(budgetSettle)):
		r.Next = newest.Add(budgetSettle)
	default:
		for _, installation := range fresh {
			spent = append(spent, install.BudgetEntry{Removal: installation.Spec.Removal.Token, At: metav1.NewTime(now)})
		}
		record.BudgetSpent, r.Approve = spent, append(r.Approve, fresh...)
	}
	if len(waiting) > 0 {
		r.Held = &install.HeldRemovals{Count: int32(len(waiting)), Token: tokenOf(waiting)}
	}
	return r
}

func tokenOf(held []*install.ControllerInstallation) string {
	return names.Digest(tokensOf(held)...)[:16]
}

func tokensOf(held []*install.ControllerInstallation) []string {
	tokens := make([]string, len(held))
	for i, installation := range held {
		tokens[i] = installation.Spec.Removal.Token
	}
	slices.Sort(tokens)
	return tokens
}
