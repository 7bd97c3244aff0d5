// Package packages reads and writes Crossplane's packages in a shoot, through small views of its kinds.
package packages

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

// Group is the API group of Crossplane's package manager.
const Group = "pkg.crossplane.io"

// Kinds are in the order of removal: a configuration would pull its dependencies in again.
var Kinds = []services.Kind{services.KindConfiguration, services.KindFunction, services.KindProvider}

// Resource returns a kind's plural.
func Resource(kind services.Kind) string { return strings.ToLower(string(kind)) + "s" }

// RevisionResource returns the plural of a kind's revisions.
func RevisionResource(kind services.Kind) string { return strings.ToLower(string(kind)) + "revisions" }

// Package is a Provider, Function or Configuration.
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// Spec holds the fields that the hub sets.
type Spec struct {
	Package          string                        `json:"package"`
	PullSecrets      []corev1.LocalObjectReference `json:"packagePullSecrets,omitempty"`
	RuntimeConfigRef *corev1.LocalObjectReference  `json:"runtimeConfigRef,omitempty"`
}

// Status holds the fields that the hub reads.
type Status struct {
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
	CurrentIdentifier string             `json:"currentIdentifier,omitempty"`
}

// Revision is a revision of any kind of package.
type Revision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		ObjectRefs []corev1.ObjectReference `json:"objectRefs"`
	} `json:"status"`
}

// PackageName names the package that a revision belongs to.
func (r *Revision) PackageName() string { return r.Labels[Group+"/package"] }

// State is how a package stands to the source that it should run.
type State int

const (
	// Pulling has not got that source yet, whatever its conditions say of an earlier one.
	Pulling State = iota
	// Starting has it, and its health is not known.
	Starting
	// Unhealthy has it, and reports a fault.
	Unhealthy
	// Ready is installed and healthy with it.
	Ready
)

// StateFor judges a package. Crossplane 1 leaves Healthy true when a pull fails, and sets no observedGeneration.
func (p *Package) StateFor(source string) State {
	installed, healthy := p.condition("Installed"), p.condition("Healthy")
	switch {
	case p.Spec.Package != source || p.Status.CurrentIdentifier != source || installed != metav1.ConditionTrue || !p.DeletionTimestamp.IsZero():
		return Pulling
	case healthy == metav1.ConditionTrue:
		return Ready
	case healthy == metav1.ConditionFalse:
		return Unhealthy
	}
	return Starting
}

func (p *Package) condition(conditionType string) metav1.ConditionStatus {
	condition := meta.FindStatusCondition(p.Status.Conditions, conditionType)
	if condition == nil || condition.ObservedGeneration != 0 && condition.ObservedGeneration != p.Generation {
		return metav1.ConditionUnknown
	}
	return condition.Status
}

var tagPattern = regexp.MustCompile(`^[A-Za-z0-9][-._A-Za-z0-9]{0,62}$`)

// RunningVersion is the tag of the active revision, unless that is known not to have come up.
func (p *Package) RunningVersion() string {
	_, tag := Split(p.Status.CurrentIdentifier)
	if state := p.StateFor(p.Status.CurrentIdentifier); state == Unhealthy || state == Starting || !tagPattern.MatchString(tag) {
		return ""
	}
	return tag
}

// Split returns the repository and the tag of a source.
func Split(source string) (repository, tag string) {
	source, _, _ = strings.Cut(source, "@")
	if colon := strings.LastIndexByte(source, ':'); colon > strings.LastIndexByte(source, '/') {
		return source[:colon], source[colon+1:]
	}
	return source, ""
}

// Labelled returns the package that the hub keeps for an entry of the catalogue, or nil.
func Labelled(live []*Package, component services.Component) *Package {
	return first(live, component.Kind, func(p *Package) bool { return p.Labels[services.LabelPackage] == component.Name })
}

// Match returns the object that is to run an assignment, or nil if one must be made. An object with the same
// repository is taken over, because two for one source break Crossplane's resolution of dependencies.
// Taken means that there is none, and that something else has the name.
func Match(live []*Package, assignment services.Assignment) (match *Package, taken bool) {
	if match = Labelled(live, assignment.Component); match != nil {
		return match, false
	}
	wanted, _ := Split(assignment.Source)
	match = first(live, assignment.Kind, func(p *Package) bool {
		repository, _ := Split(p.Spec.Package)
		return repository == wanted
	})
	return match, match == nil && first(live, assignment.Kind, func(p *Package) bool { return p.Name == assignment.Name }) != nil
}

func first(live []*Package, kind services.Kind, matches func(*Package) bool) *Package {
	if i := slices.IndexFunc(live, func(p *Package) bool { return p.Kind == string(kind) && matches(p) }); i >= 0 {
		return live[i]
	}
	return nil
}
