package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// matrix is shoots by installs.
type matrix struct {
	Columns []column
	// Rows have the worst first.
	Rows             []row
	Shoots, Releases tally
}

type column struct {
	Name, Version string
	// IsService means that tenants order it, so that it has no rollout.
	IsService bool
	Badge     badge
	Tally     tally

	isComplete bool
}

type row struct {
	// Shoot is namespace/name.
	Shoot, Kubernetes string
	Badge             badge
	Marks             []string
	// Cells are by column, and nil where the shoot has nothing.
	Cells []*cell

	labels map[string]string
	worst  tone
}

type cell struct {
	Install, Version string
	// Wanted is set while the shoot is on its way to another version.
	Wanted string
	Badge  badge
	Marks  []string
}

var exceptionMarks = map[string]string{
	state.ExceptionHold: "on hold", state.ExceptionPin: "pinned", state.ExceptionHoldRefused: "hold refused", state.ExceptionDrift: "drift",
}

// Labels are key=value, in order.
func (r row) Labels() []string { return labelTexts(r.labels) }

func labelTexts(labels map[string]string) (texts []string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		texts = append(texts, key+"="+labels[key])
	}
	return texts
}

func newMatrix(o *overview.Overview) *matrix {
	m := &matrix{Rows: make([]row, len(o.Shoots))}
	releases := m.addColumns(o)
	rows := map[string]*row{}
	for i, shoot := range o.Shoots {
		m.Rows[i] = newRow(shoot, len(m.Columns))
		rows[m.Rows[i].Shoot] = &m.Rows[i]
	}
	for i, ofColumn := range releases {
		for _, release := range ofColumn {
			rows[release.Shoot].place(i, m.Columns[i].Name, release)
		}
	}
	for _, problem := range o.Problems {
		r := rows[problem.Shoot]
		if r == nil {
			continue
		}
		r.worst = max(r.worst, badgeOf(problem.Verdict).Tone)
		// A conflict between installs has no release.
		if i := m.columnOf(problem.Install); i >= 0 && problem.State == state.Failed {
			r.place(i, problem.Install, overview.Release{Verdict: problem.Verdict, RunningVersion: problem.RunningVersion, WantedVersion: problem.WantedVersion})
		}
	}
	for _, exception := range o.Exceptions {
		r := rows[exception.Shoot]
		marks := &r.Marks
		if i := m.columnOf(exception.Install); i >= 0 && r.Cells[i] != nil {
			marks = &r.Cells[i].Marks
		}
		if mark := exceptionMarks[exception.Kind]; !slices.Contains(*marks, mark) {
			*marks = append(*marks, mark)
		}
	}
	m.count()
	slices.SortFunc(m.Rows, func(a, b row) int { return cmp.Or(cmp.Compare(b.worst, a.worst), compareNames(a.Shoot, b.Shoot)) })
	return m
}

// addColumns returns the releases of each.
func (m *matrix) addColumns(o *overview.Overview) (releases [][]overview.Release) {
	for _, in := range slices.SortedFunc(slices.Values(o.Installs), func(a, b overview.Install) int { return compareNames(a.Name, b.Name) }) {
		c := column{Name: in.Name, Badge: badgeOfInstall(in.Verdict), isComplete: in.Rollout != nil && in.Rollout.Phase == install.PhaseComplete}
		if in.Chart != nil {
			c.Version = in.Chart.Version
		}
		m.Columns, releases = append(m.Columns, c), append(releases, in.Releases)
	}
	services := map[string][]overview.Release{}
	for _, service := range o.Services {
		name := columnName(service.Source)
		services[name] = append(services[name], service.Release)
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		m.Columns, releases = append(m.Columns, column{Name: name, IsService: true}), append(releases, services[name])
	}
	return releases
}

// columnName puts all orders of a service into one column. Its capital letter tells it from any install.
func columnName(source install.Source) string {
	if source.Kind == install.KindControllerRegistration {
		return source.Name
	}
	return strings.TrimSuffix(source.Kind, "Instance")
}

func (m *matrix) columnOf(name string) int {
	return slices.IndexFunc(m.Columns, func(c column) bool { return c.Name == name })
}

func newRow(shoot overview.Shoot, columns int) row {
	r := row{
		Shoot: shoot.Namespace + "/" + shoot.Name, Kubernetes: shoot.KubernetesVersion, Badge: badgeOfShoot(shoot.Verdict, shoot.DeletedAt),
		Cells: make([]*cell, columns), labels: shoot.Labels,
	}
	r.worst = r.Badge.Tone
	if shoot.ReadOnly {
		r.Marks = append(r.Marks, "read-only")
	}
	if shoot.Tenancy != "" {
		r.Marks = append(r.Marks, "tenant: "+strings.ToLower(shoot.Tenancy))
	}
	return r
}

// place keeps the worse of two releases, which an install has while it changes its release's name.
func (r *row) place(column int, name string, release overview.Release) {
	c := &cell{Install: name, Version: release.RunningVersion, Badge: badgeOf(release.Verdict).on(r.Badge)}
	if release.WantedVersion != release.RunningVersion && release.State != state.Deleting {
		c.Wanted = release.WantedVersion
	}
	if other := r.Cells[column]; other == nil || c.Badge.Tone > other.Badge.Tone {
		r.Cells[column], r.worst = c, max(r.worst, c.Badge.Tone)
	}
}

func (m *matrix) count() {
	for _, r := range m.Rows {
		m.Shoots[r.Badge.Tone]++
		for i, c := range r.Cells {
			if c != nil {
				m.Columns[i].Tally[c.Badge.Tone]++
				m.Releases[c.Badge.Tone]++
			}
		}
	}
	for i := range m.Columns {
		m.Columns[i].excuseAway()
	}
}

// excuseAway keeps one unreachable shoot, which a large fleet always has, from showing every install as moving.
func (c *column) excuseAway() {
	if t := c.Tally; !c.isComplete || c.Badge.Word != string(state.Progressing) || t[toneAway] == 0 || t[toneBusy]+t[toneBehind]+t[toneFailed] > 0 {
		return
	}
	if c.Badge.Tone, c.Badge.Word = toneWell, "Rolled out"; c.Tally[toneWaiting] > 0 {
		c.Badge.Tone, c.Badge.Word = toneWaiting, "Waiting"
	}
}

// compareNames puts eu-2 before eu-10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
