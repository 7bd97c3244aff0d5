package blueprint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/capiyaml"
)

const publicManifests = "../../../shared/data/capi-manifests"

func inspect(t *testing.T, variables map[string]string, paths ...string) *Report {
	t.Helper()
	var sources []capiyaml.Source
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, capiyaml.Source{Name: filepath.Base(path), Data: data})
	}
	report, err := Inspect(sources, variables)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTree(t *testing.T) {
	const want = `Cluster dev
├── infrastructure: DockerCluster dev
├── control plane: KubeadmControlPlane dev (replicas 1, v1.34.3)
│   └── machines: DockerMachineTemplate dev
└── workers: MachineDeployment dev-workers (replicas 2, v1.34.3)
    ├── bootstrap: KubeadmConfigTemplate dev-workers
    └── machines: DockerMachineTemplate dev`
	report := inspect(t, map[string]string{"CLUSTER_NAME": "dev"}, "../../examples/blueprints/docker.yaml")
	if got := strings.Join(report.Lines(), "\n"); got != want || len(report.Problems) > 0 {
		t.Errorf("got:\n%s\n%v", got, report.Problems)
	}
}

// inspectFilled gives each variable that is reported as missing a value of the sort that its name asks for.
func inspectFilled(t *testing.T, names string) *Report {
	t.Helper()
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(publicManifests, name+".yaml"))
	}
	variables := map[string]string{}
	for _, problem := range inspect(t, variables, paths...).Problems {
		if problem.Reason != capiyaml.ReasonMissingVariable {
			continue
		}
		switch name := strings.Fields(problem.Message)[2]; {
		case regexp.MustCompile(`_(COUNT|PORT)$`).MatchString(name):
			variables[name] = "3"
		case strings.HasSuffix(name, "_EXTRA_CONFIG"):
			variables[name] = ""
		case name == "NAMESPACE":
			variables[name] = "default"
		default:
			variables[name] = "x"
		}
	}
	return inspect(t, variables, paths...)
}

// outline is a report in one line: each cluster's parts, each group's, and the problems.
func outline(r *Report) string {
	kind := func(o *Object) string {
		if o == nil {
			return "-"
		}
		return o.Kind
	}
	var parts []string
	machines := func(m *Machines) {
		if m != nil {
			parts = append(parts, fmt.Sprintf("%s(%s %s)", m.Kind, kind(m.Bootstrap), kind(m.MachineTemplate)))
		}
	}
	for _, cluster := range r.Clusters {
		parts = append(parts, "Cluster("+kind(cluster.Infrastructure)+")")
		machines(cluster.ControlPlane)
		machines(cluster.Etcd)
		for i := range cluster.Machines {
			machines(&cluster.Machines[i])
		}
	}
	for i := range r.WorkerGroups {
		machines(&r.WorkerGroups[i].Machines)
	}
	for _, class := range r.Classes {
		parts = append(parts, fmt.Sprintf("ClusterClass(%s %d)", kind(class.Infrastructure), len(class.Workers)))
	}
	for _, problem := range r.Problems {
		parts = append(parts, fmt.Sprintf("%d:%s:%s", problem.Line, problem.Reason, problem.Field))
	}
	return strings.NewReplacer("MachineTemplate", "MT", "KubeadmControlPlane", "KCP", "KubeadmConfigTemplate", "KCT", "MachineDeployment", "MD").Replace(strings.Join(parts, " "))
}

func TestPublicManifests(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(publicManifests, "*.yaml"))
	if len(files) == 0 {
		t.Skip("the public Cluster API manifests are not beside this checkout")
	}
	for _, file := range files {
		if name := strings.TrimSuffix(filepath.Base(file), ".yaml"); publicOutlines[name] == "" {
			t.Errorf("%s has no outline", name)
		}
	}
	for names, want := range publicOutlines {
		if report := inspectFilled(t, names); outline(report) != want {
			t.Errorf("%s:\n got %s\nwant %s\n%v", names, outline(report), want, report.Problems)
		}
	}
}

// publicOutlines are by the names of the files that are read together.
var publicOutlines = map[string]string{
	"cluster-api-clusterclass-v1beta2":                  "ClusterClass(DevClusterTemplate 2)",
	"cluster-api-k3s-docker-v1beta1":                    "Cluster(DockerCluster) KThreesControlPlane(- DockerMT) MD(KThreesConfigTemplate DockerMT)",
	"cluster-api-machinepool-v1beta2":                   "Cluster(DockerCluster) KCP(- DockerMT) MachinePool(KubeadmConfig DockerMachinePool)",
	"cluster-api-no-controlplane-ref-v1beta2":           "Cluster(DockerCluster) Machine(KubeadmConfig DockerMachine) MD(KCT DockerMT)",
	"cluster-api-provider-aws-eks-managed-v1beta1":      "Cluster(AWSManagedCluster) AWSManagedControlPlane(- -) MachinePool(- AWSManagedMachinePool)",
	"cluster-api-provider-aws-machinepool-v1beta1":      "Cluster(AWSCluster) KCP(- AWSMT) MachinePool(KubeadmConfig AWSMachinePool)",
	"cluster-api-provider-aws-template-v1beta1":         "Cluster(AWSCluster) KCP(- AWSMT) MD(KCT AWSMT)",
	"cluster-api-provider-azure-windows-v1beta1":        "Cluster(AzureCluster) KCP(- AzureMT) MD(KCT AzureMT) MD(KCT AzureMT)",
	"cluster-api-provider-hetzner-clusterclass-v1beta2": "ClusterClass(HetznerClusterTemplate 2)",
	"cluster-api-provider-hetzner-topology-v1beta2":     "Cluster(-) Topology(- -) MD(- -) MD(- -) MD(- -)",
	"cluster-api-provider-metal3-template-v1beta1":      "Cluster(Metal3Cluster) KCP(- Metal3MT) MD(KCT Metal3MT)",
	"cluster-api-provider-metal3-template-v1beta2":      "Cluster(Metal3Cluster) KCP(- Metal3MT) MD(KCT Metal3MT)",
	"cluster-api-provider-openstack-template-v1beta2":   "Cluster(OpenStackCluster) KCP(- OpenStackMT) MD(KCT OpenStackMT)",
	"cluster-api-provider-vsphere-template-v1beta2":     "Cluster(VSphereCluster) KCP(- VSphereMT) MD(KCT VSphereMT)",
	"cluster-api-topology-v1beta2":                      "Cluster(-) Topology(- -) MD(- -)",
	"eks-anywhere-cloudstack-external-etcd-cp-v1beta1":  "Cluster(CloudStackCluster) KCP(- CloudStackMT) EtcdadmCluster(- CloudStackMT)",
	"eks-anywhere-cloudstack-two-workers-v1beta1":       "MD(KCT CloudStackMT) MD(KCT CloudStackMT)",
	"eks-anywhere-docker-external-etcd-cp-v1beta1":      "Cluster(DockerCluster) KCP(- DockerMT) EtcdadmCluster(- DockerMT)",
	// A taint's value is an unquoted true.
	"eks-anywhere-docker-two-workers-v1beta1": "MD(KCT DockerMT) MD(KCT DockerMT) 74:WrongType:spec.template.spec.joinConfiguration.nodeRegistration.taints[0].value",
	// The duplicates in the two Nutanix files are equal. This file and two more have the name "<no value>".
	"eks-anywhere-nutanix-external-etcd-cp-v1beta2": "Cluster(NutanixCluster) KCP(- NutanixMT) EtcdadmCluster(- NutanixMT) 373:Invalid:metadata.name 428:Invalid:metadata.name",
	"eks-anywhere-nutanix-five-workers-v1beta2":     "MD(KCT NutanixMT) MD(KCT NutanixMT) MD(KCT NutanixMT) MD(KCT NutanixMT) MD(KCT NutanixMT)",
	"eks-anywhere-tinkerbell-cp-v1beta2":            "Cluster(TinkerbellCluster) KCP(- TinkerbellMT) 343:Invalid:metadata.name",
	"eks-anywhere-vsphere-external-etcd-cp-v1beta2": "Cluster(VSphereCluster) KCP(- VSphereMT) EtcdadmCluster(- VSphereMT) 459:Invalid:metadata.name",
	// Both templates, and the references to them, have no name.
	"eks-anywhere-vsphere-workers-v1beta2": "MD(- -) 4:Invalid:metadata.name 60:Invalid:spec.template.spec.bootstrap.configRef 65:Invalid:spec.template.spec.infrastructureRef 74:Invalid:metadata.name",

	"cluster-api-topology-v1beta2 cluster-api-clusterclass-v1beta2":                                "Cluster(DevClusterTemplate) KCPTemplate(- DevMT) MD(KCT DevMT) ClusterClass(DevClusterTemplate 2)",
	"eks-anywhere-cloudstack-two-workers-v1beta1 eks-anywhere-cloudstack-external-etcd-cp-v1beta1": "Cluster(CloudStackCluster) KCP(- CloudStackMT) EtcdadmCluster(- CloudStackMT) MD(KCT CloudStackMT) MD(KCT CloudStackMT)",
}
