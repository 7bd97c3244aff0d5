// Package blueprint works with Cluster API templates: it describes them, and makes the decisions about those of ShootClasses.
package blueprint

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trellis-hub/trellis/capiyaml"
)

// Report is the JSON of `trellis blueprint inspect`. Scripts rely on it: add fields, but never rename or remove one. Lists are never null.
type Report struct {
	Clusters []Cluster `json:"clusters"`
	// WorkerGroups are those of all clusters, and of clusters that the files lack.
	WorkerGroups []WorkerGroup `json:"workerGroups"`
	Classes      []Class       `json:"classes"`
	// Others are the objects that have no place in a tree.
	Others   []Object          `json:"others"`
	Problems capiyaml.Problems `json:"problems"`
}

// Object names a document.
type Object struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	capiyaml.Position
}

// Machines is a control plane, an etcd cluster, a worker group or a single Machine.
type Machines struct {
	Object
	Replicas        *int64  `json:"replicas,omitempty"`
	Version         string  `json:"version,omitempty"`
	Bootstrap       *Object `json:"bootstrap,omitempty"`
	MachineTemplate *Object `json:"machineTemplate,omitempty"`
}

// Cluster is one tree.
type Cluster struct {
	Object
	Class          string  `json:"class,omitempty"`
	Infrastructure *Object `json:"infrastructure,omitempty"`
	// ControlPlane is null if the cluster has none.
	ControlPlane *Machines     `json:"controlPlane"`
	Etcd         *Machines     `json:"etcd,omitempty"`
	Machines     []Machines    `json:"machines"`
	WorkerGroups []WorkerGroup `json:"workerGroups"`
}

// WorkerGroup is a MachineDeployment or a MachinePool, written out or in a topology.
type WorkerGroup struct {
	Machines
	Cluster string `json:"cluster"`
	Class   string `json:"class,omitempty"`

	// placed means that its Cluster is in the files.
	placed bool
}

// Class is a ClusterClass.
type Class struct {
	Object
	Infrastructure *Object    `json:"infrastructure,omitempty"`
	ControlPlane   *Machines  `json:"controlPlane,omitempty"`
	Workers        []Machines `json:"workers"`
}

type untyped = *unstructured.Unstructured

// inspection wraps both of capiyaml's builders.
type inspection struct {
	controlPlanes capiyaml.ControlPlaneBuilder[untyped, untyped]
	workers       capiyaml.WorkersBuilder[untyped]
	report        Report
	shown         map[*capiyaml.Document]bool
}

func newParser(variables map[string]string) (*capiyaml.Parser, error) {
	parser := &capiyaml.Parser{Variables: variables}
	return parser, errors.Join(capiyaml.RegisterControlPlaneMappings(parser), capiyaml.RegisterWorkerMappings(parser))
}

// Inspect describes all that it can of some files. With nil variables, none is replaced.
func Inspect(sources []capiyaml.Source, variables map[string]string) (*Report, error) {
	parser, err := newParser(variables)
	if err != nil {
		return nil, err
	}
	in := &inspection{shown: map[*capiyaml.Document]bool{}, report: Report{
		Clusters: []Cluster{}, WorkerGroups: []WorkerGroup{}, Classes: []Class{}, Others: []Object{}, Problems: capiyaml.Problems{},
	}}
	if err := parser.Parse(in, sources...); err != nil && !errors.As(err, &in.report.Problems) {
		return nil, err
	}
	return &in.report, nil
}

func (in *inspection) BuildFromParsed(lookup *capiyaml.ObjectLookup) error {
	err := errors.Join(in.controlPlanes.BuildFromParsed(lookup), in.workers.BuildFromParsed(lookup))
	places := map[*capiyaml.Document]int{}
	for i, cp := range in.controlPlanes.ControlPlanes {
		places[cp.Cluster.Document], in.report.Clusters = i, append(in.report.Clusters, in.cluster(cp))
	}
	add := func(group WorkerGroup, cluster *capiyaml.Cluster) {
		if group.placed = cluster != nil; group.placed {
			own := &in.report.Clusters[places[cluster.Document]]
			own.WorkerGroups = append(own.WorkerGroups, group)
		}
		in.report.WorkerGroups = append(in.report.WorkerGroups, group)
	}
	for _, group := range in.workers.Workers.Groups {
		add(in.group(group), group.Cluster)
	}
	for _, group := range in.workers.Workers.TopologyGroups {
		add(in.topologyGroup(group), group.Cluster)
	}
	for _, class := range in.controlPlanes.Classes {
		in.report.Classes = append(in.report.Classes, in.class(class))
	}
	for _, document := range lookup.All() {
		if !in.shown[document] {
			in.report.Others = append(in.report.Others, *in.object(document))
		}
	}
	return err
}
