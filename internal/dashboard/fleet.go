package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	// A page has fewer rows where it has many columns, so that its size is bounded however large the fleet.
	maxRows, minRows, maxCells = 100, 20, 1500
	maxConcerns                = 5
)

// fleetPage answers whether the fleet is well.
type fleetPage struct {
	Filter filter
	// BadLabels says what is wrong with the filter's, which are then ignored.
	BadLabels string
	// Hidden says what the caller may not see, and the verdict leaves out.
	Hidden []string

	Verdict      badge
	Concerns     []concern
	MoreConcerns int
	Installs     tally
	Approvals    int

	*matrix
	// Matching counts the rows of all pages; First and Last number this one's. Previous and Next are 0 at the ends.
	Matching, First, Last, Previous, Next int
}

// concern is a line about something that is not well.
type concern struct {
	Subject, URL string
	Badge        badge
}

func (p *fleetPage) title() string { return p.Verdict.Word }

func readFleet(ctx context.Context, r request) (*fleetPage, error) {
	f := parseFilter(r.URL.Query())
	selector, badLabels := f.selector()
	if badLabels != nil {
		selector = labels.Everything()
	}
	o, err := overview.Read(ctx, r.platform, "", selector)
	if err != nil {
		return nil, err
	}
	page := newFleetPage(o, f, len(r.waiting.Items))
	if page.Hidden = r.platform.caller.refusals(); len(page.Hidden) > 0 && !page.Verdict.isBroken() {
		page.Verdict.Tone = max(page.Verdict.Tone, toneBehind)
		page.Verdict.Word += ", as far as you may see"
	}
	if badLabels != nil {
		page.BadLabels = badLabels.Error()
	}
	return page, nil
}

func newFleetPage(o *overview.Overview, f filter, approvals int) *fleetPage {
	p := &fleetPage{Filter: f, Approvals: approvals, matrix: newMatrix(o)}
	for _, c := range p.Columns {
		if !c.IsService {
			p.Installs[c.Badge.Tone]++
		}
	}
	concerns := concernsOf(o)
	p.Verdict = p.judge(concerns)
	if p.Concerns = concerns[:min(len(concerns), maxConcerns)]; f.Unwell {
		p.Concerns = concerns[:min(len(concerns), maxListed)]
	}
	p.MoreConcerns = len(concerns) - len(p.Concerns)
	p.turnToPage()
	return p
}

// concernsOf has the worst first. It leaves out what follows from a broken shoot, and has one line for an install's held removals.
func concernsOf(o *overview.Overview) (concerns []concern) {
	shoots := map[string]badge{}
	for _, shoot := range o.Shoots {
		shoots[shoot.Namespace+"/"+shoot.Name] = badgeOfShoot(shoot.Verdict, shoot.DeletedAt)
	}
	held := map[string]int{}
	for _, problem := range o.Problems {
		c, what := concern{Badge: badgeOf(problem.Verdict)}, cmp.Or(problem.Install, problem.Object)
		switch {
		case problem.Shoot == "" && problem.Install != "":
			c.Subject, c.URL, c.Badge = what, rolloutURL(what), badgeOfInstall(problem.Verdict)
		case problem.Shoot == "":
			c.Subject = what
		case problem.State == state.Held:
			held[what]++
			continue
		case shoots[problem.Shoot].isBroken() && (what != "" || problem.Condition != "") && problem.State != state.Failed:
			continue
		case what == "" && problem.Condition == "":
			c.Subject, c.URL, c.Badge = shootName(problem.Shoot), shootURL(problem.Shoot), shoots[problem.Shoot]
		case what == "":
			c.Subject, c.URL = shootName(problem.Shoot), shootURL(problem.Shoot)
		default:
			c.Subject, c.URL = what+" on "+shootName(problem.Shoot), shootURL(problem.Shoot)
		}
		concerns = append(concerns, c)
	}
	for name, count := range held {
		b := badgeOfStage(install.ReasonRemovalHeld)
		b.Cause = fmt.Sprintf("it is no longer wanted on %s, and keeps running there until `%s`", display.Count(count, "shoot"), approveRemovals(name))
		concerns = append(concerns, concern{Subject: name, URL: rolloutURL(name), Badge: b})
	}
	slices.SortFunc(concerns, worstFirst)
	return concerns
}

func worstFirst(a, b concern) int {
	return cmp.Or(cmp.Compare(b.Badge.Tone, a.Badge.Tone), compareNames(a.Subject, b.Subject), cmp.Compare(a.Badge.Cause, b.Badge.Cause))
}

func (p *fleetPage) judge(concerns []concern) badge {
	var t tally
	for _, c := range concerns {
		t[c.Badge.Tone]++
	}
	switch broken := t[toneFailed] + t[toneAway]; {
	case broken == 1:
		return badge{Tone: toneFailed, Word: "1 problem needs attention"}
	case broken > 1:
		return badge{Tone: toneFailed, Word: display.Count(broken, "problem") + " need attention"}
	case len(p.Rows) == 0 && p.Filter.Labels != "":
		return badge{Tone: toneBehind, Word: "No shoot has these labels"}
	case len(p.Rows) == 0:
		return badge{Tone: toneBehind, Word: "No shoots yet"}
	case p.Approvals+t[toneWaiting] > 0:
		return badge{Tone: toneWaiting, Word: "Nothing is broken, but work waits for you"}
	case len(concerns) > 0 || p.Releases.Well() < p.Releases.Total():
		return badge{Tone: toneBusy, Word: "Changes are under way"}
	case p.Filter.Labels != "":
		return badge{Tone: toneWell, Word: "All is well on these shoots"}
	}
	return badge{Tone: toneWell, Word: "The fleet is well"}
}

// turnToPage takes the last page for one past it, since a live fleet can shrink.
func (p *fleetPage) turnToPage() {
	p.Rows = slices.DeleteFunc(p.Rows, func(r row) bool { return !p.Filter.shows(r) })
	size := max(minRows, min(maxRows, maxCells/max(len(p.Columns), 1)))
	pages := max(1, (len(p.Rows)+size-1)/size)
	page := min(p.Filter.Page, pages)
	p.Matching, p.First, p.Last, p.Previous = len(p.Rows), (page-1)*size+1, min(page*size, len(p.Rows)), page-1
	if page < pages {
		p.Next = page + 1
	}
	p.Rows = p.Rows[p.First-1 : p.Last]
}
