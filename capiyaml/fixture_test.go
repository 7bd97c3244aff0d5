package capiyaml_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trellis-hub/trellis/capiyaml"
)

// toy is a provider's kind. Its parameter makes the cluster and the machine template two Go types.
type toy[Role any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              struct {
		Size int `json:"size,omitempty"`
	} `json:"spec"`
}

func (in *toy[Role]) DeepCopyObject() runtime.Object {
	out := *in
	in.DeepCopyInto(&out.ObjectMeta)
	return &out
}

type (
	toyCluster  = toy[bool]
	toyTemplate = toy[string]
	untyped     = *unstructured.Unstructured
)

var (
	toyClusters  = capiyaml.NewMapping[toyCluster](schema.GroupVersionKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ToyCluster"})
	toyTemplates = capiyaml.NewMapping[toyTemplate](schema.GroupVersionKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ToyMachineTemplate"})
)

// controlPlane mixes the versions: the Cluster is v1beta1, and its control plane v1beta2.
const controlPlane = `apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: a, namespace: lab}
spec:
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ToyCluster, name: a}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: a}
  managedExternalEtcdRef: {apiVersion: etcdcluster.cluster.x-k8s.io/v1beta1, kind: EtcdadmCluster, name: etcd}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: ToyCluster, metadata: {name: a, namespace: lab}, spec: {size: 1}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: a, namespace: lab}
spec:
  replicas: 3
  machineTemplate: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: large}}}
  kubeadmConfigSpec:
    files:
    - {path: /one, fromTheFork: 1}
    - {path: /two, fromTheFork: 2}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: ToyMachineTemplate, metadata: {name: large, namespace: lab}, spec: {size: 8}}
---
apiVersion: etcdcluster.cluster.x-k8s.io/v1beta1
kind: EtcdadmCluster
metadata: {name: etcd, namespace: lab}
spec: {infrastructureTemplate: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: ToyMachineTemplate, name: large}}
`

const workers = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: z, namespace: lab}
spec:
  clusterName: a
  template:
    spec:
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: join}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: small}
---
{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, metadata: {name: join}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: ToyMachineTemplate, metadata: {name: small, namespace: lab}, spec: {size: 2}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: pool, namespace: lab}
spec:
  clusterName: a
  template: {spec: {bootstrap: {dataSecretName: ""}, infrastructureRef: {apiVersion: toys.example.org/v1, kind: ToyPool, name: pool}}}
---
{apiVersion: toys.example.org/v1, kind: ToyPool, metadata: {name: pool, namespace: lab}}
`

const topology = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: b, namespace: lab}
spec:
  topology:
    classRef: {name: toys}
    workers: {machineDeployments: [{name: md, class: worker, replicas: 4}]}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: toys}
spec:
  infrastructure: {ref: {apiVersion: toys.example.org/v1, kind: ToyClusterTemplate, name: t}}
  controlPlane: {ref: {apiVersion: toys.example.org/v1, kind: ToyControlPlaneTemplate, name: t}}
  workers:
    machineDeployments:
    - class: worker
      template:
        bootstrap: {ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: join}}
        infrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: ToyMachineTemplate, name: small}}
---
{apiVersion: v1, kind: List, items: [
  {apiVersion: toys.example.org/v1, kind: ToyClusterTemplate, metadata: {name: t}},
  {apiVersion: toys.example.org/v1, kind: ToyControlPlaneTemplate, metadata: {name: t}}]}
`

// whole is what a provider would write: it wraps both builders.
type whole struct {
	capiyaml.ControlPlaneBuilder[*toyCluster, *toyTemplate]
	capiyaml.WorkersBuilder[*toyTemplate]
	lookup *capiyaml.ObjectLookup
}

func (w *whole) BuildFromParsed(lookup *capiyaml.ObjectLookup) error {
	w.lookup = lookup
	if err := errors.Join(w.ControlPlaneBuilder.BuildFromParsed(lookup), w.WorkersBuilder.BuildFromParsed(lookup)); err != nil {
		return fmt.Errorf("building toys: %w", err)
	}
	return nil
}

// parse names its sources 1, 2 and so on. Each problem is "POSITION REASON FIELD".
func parse(t testing.TB, variables map[string]string, texts ...string) (w *whole, problems []string, err error) {
	t.Helper()
	parser, _, err := capiyaml.NewControlPlaneParserAndBuilder(toyClusters, toyTemplates)
	if err != nil || capiyaml.RegisterWorkerMappings(parser) != nil {
		t.Fatal("the mappings conflict:", err)
	}
	var sources []capiyaml.Source
	for i, text := range texts {
		sources = append(sources, capiyaml.Source{Name: fmt.Sprint(i + 1), Data: []byte(text)})
	}
	w, parser.Variables = &whole{}, variables
	err = parser.Parse(w, sources...)
	found, ok := errors.AsType[capiyaml.Problems](err)
	if err != nil && !ok {
		t.Fatalf("the error is not Problems: %v", err)
	}
	for _, problem := range found {
		problems = append(problems, strings.TrimSpace(fmt.Sprint(problem.Position, " ", problem.Reason, " ", problem.Field)))
	}
	return w, problems, err
}
