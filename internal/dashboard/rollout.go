package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
	"github.com/trellis-hub/trellis/internal/shell"
	"github.com/trellis-hub/trellis/internal/steer"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const maxShootsOfWave = 24

// rolloutsPage lists the installs, the worst first.
type rolloutsPage struct{ Installs []listedInstall }

type listedInstall struct {
	overview.Install
	Badge badge
	Tally tally
}

func (*rolloutsPage) title() string { return "Rollouts" }

func readRollouts(ctx context.Context, r request) (*rolloutsPage, error) {
	o, err := overview.Read(ctx, r.platform, "", labels.Everything())
	if err != nil {
		return nil, err
	}
	page, m := &rolloutsPage{}, newMatrix(o)
	for _, in := range o.Installs {
		c := m.Columns[m.columnOf(in.Name)]
		page.Installs = append(page.Installs, listedInstall{Install: in, Badge: c.Badge, Tally: c.Tally})
	}
	slices.SortFunc(page.Installs, func(a, b listedInstall) int {
		return cmp.Or(cmp.Compare(b.Badge.Tone, a.Badge.Tone), compareNames(a.Name, b.Name))
	})
	return page, nil
}

// rolloutPage is one install's latest run, and those before.
type rolloutPage struct {
	*steer.Report
	Badge     badge
	Selector  string
	Approvals []approval
	Steps     []step
	Stages    []wave
	// Runs have the latest first.
	Runs []run
}

// step is a command that goes on from where a rollout stands.
type step struct{ Purpose, Command string }

type wave struct {
	install.WaveProgress
	Badge   badge
	Tally   tally
	Waiting int32
	Rules   []string
	// Members have the worst first.
	Members     []member
	MoreMembers int
}

type member struct {
	Shoot string
	*cell
}

type run struct {
	install.Run
	Badge badge
	IsBad bool
}

func (p *rolloutPage) title() string { return p.Name }

func readRollout(ctx context.Context, r request) (*rolloutPage, error) {
	name, registration := r.PathValue("name"), &install.ControllerRegistration{}
	if err := r.platform.Get(ctx, client.ObjectKey{Name: name}, registration); apierrors.IsNotFound(err) {
		return nil, notFound(fmt.Sprintf("There is no install called %q.", name))
	} else if err != nil {
		return nil, err
	}
	subject, err := steer.Of(ctx, r.platform, registration)
	if err != nil {
		return nil, err
	}
	o, err := overview.Read(ctx, r.platform, "", labels.Everything())
	if err != nil {
		return nil, err
	}
	report := subject.Report()
	p := &rolloutPage{
		Report: report, Badge: badgeOfInstall(report.Verdict), Selector: state.SelectorText(registration.Spec.Deployment.ShootSelector),
		Approvals: ofRollout(subject, report), Steps: stepsOf(subject),
	}
	m := newMatrix(o)
	if i := m.columnOf(name); i >= 0 {
		p.Badge = m.Columns[i].Badge
	}
	p.addWaves(registration.Spec.Rollout, m)
	history := subject.History()
	for _, past := range slices.Backward(history.Runs) {
		p.Runs = append(p.Runs, run{Run: past, Badge: badgeOfStage(string(past.Phase)), IsBad: slices.Contains(history.BadRevisions, past.Revision)})
	}
	return p, nil
}

// stepsOf offers only what the CLI would not refuse.
func stepsOf(subject *steer.Subject) (steps []step) {
	add := func(purpose, verb string) {
		steps = append(steps, step{purpose, shell.Join("trellis", "rollout", verb, subject.Registration.Name)})
	}
	if common.HasFlag(subject.Registration, install.AnnotationRolloutPaused) {
		add("Go on", "resume")
	}
	if _, _, err := subject.Retry(); err == nil {
		add("Try the same revision again", "retry")
	}
	if latest, _, err := subject.Undo(); err == nil && latest.Phase != install.PhaseComplete {
		add("Take the shoots back", "undo")
	}
	return steps
}

func (p *rolloutPage) addWaves(spec *install.RolloutPolicy, m *matrix) {
	members := membersByWave(spec, m, m.columnOf(p.Name))
	for i, progress := range p.Waves {
		w := wave{WaveProgress: progress, Badge: badgeOfStage(p.WaveState(i)), Waiting: steer.Waiting(progress), Rules: rulesOf(spec, progress.Name)}
		w.Tally = tally{
			toneWell: int(progress.Healthy), toneBusy: int(progress.Moving), toneFailed: int(progress.Failed),
			toneAway: int(progress.Away), toneBehind: int(w.Waiting + progress.Pinned),
		}
		all := members[progress.Name]
		slices.SortFunc(all, func(a, b member) int {
			return cmp.Or(cmp.Compare(b.Badge.Tone, a.Badge.Tone), compareNames(a.Shoot, b.Shoot))
		})
		w.Members, w.MoreMembers = all[:min(len(all), maxShootsOfWave)], max(0, len(all)-maxShootsOfWave)
		p.Stages = append(p.Stages, w)
	}
}

// membersByWave is empty for a policy that is not valid, which the install's state reports.
func membersByWave(spec *install.RolloutPolicy, m *matrix, column int) map[string][]member {
	policy, err := rollout.NewPolicy(spec)
	if err != nil || column < 0 {
		return nil
	}
	members := map[string][]member{}
	for _, r := range m.Rows {
		if c := r.Cells[column]; c != nil {
			name := policy.Waves[policy.WaveOf(r.labels)].Name
			members[name] = append(members[name], member{Shoot: r.Shoot, cell: c})
		}
	}
	return members
}

func rulesOf(spec *install.RolloutPolicy, name string) (rules []string) {
	add := func(applies bool, rule string) {
		if applies {
			rules = append(rules, rule)
		}
	}
	for _, w := range cmp.Or(spec, &install.RolloutPolicy{}).Waves {
		if w.Name != name {
			continue
		}
		selector := state.SelectorText(w.ShootSelector)
		add(selector != "", selector)
		add(w.Approval == install.ApprovalManual, "needs approval")
		add(w.HelmTest, "runs the chart's tests")
		if w.MaxUnavailable != nil {
			add(true, w.MaxUnavailable.String()+" at a time")
		}
		if w.Soak != nil {
			add(true, "soaks for "+w.Soak.Duration.String())
		}
	}
	return rules
}
