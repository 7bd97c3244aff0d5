// Package kubeadm stands in for cloud-init, kubeadm and the kubelet on a simulated host.
package kubeadm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

const (
	initFile         = "/run/kubeadm/kubeadm.yaml"
	joinFile         = "/run/kubeadm/kubeadm-join-config.yaml"
	certificatesDir  = "/etc/kubernetes/pki"
	controlPlaneRole = "node-role.kubernetes.io/control-plane"
	loopback         = "127.0.0.1"
)

var (
	metaDataReference = regexp.MustCompile(`\{\{\s*ds\.meta_data\.(\w+)\s*\}\}`)
	documentSeparator = regexp.MustCompile(`(?m)^---$`)
)

// Host is what cloud-init knows of a server.
type Host struct{ Name, UID string }

// Plan is what a host's user data tells kubeadm to do.
type Plan struct {
	// Port is that of the cluster's endpoint on 127.0.0.1.
	Port int
	Node Node
	// ClusterConfiguration is set only for `kubeadm init`.
	ClusterConfiguration string
	// CACert, CAKey and SigningKey are set only for a control plane.
	CACert, CAKey, SigningKey []byte
	// Token and CAHashes are set only for `kubeadm join`.
	Token    string
	CAHashes []string
}

// Init reports whether the host founds its cluster.
func (p *Plan) Init() bool { return p.ClusterConfiguration != "" }

type cloudConfig struct {
	WriteFiles []struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	} `json:"write_files"`
}

// document has the fields that matter here of kubeadm's three kinds, in v1beta4.
type document struct {
	Kind                 string       `json:"kind"`
	ControlPlaneEndpoint string       `json:"controlPlaneEndpoint"`
	NodeRegistration     registration `json:"nodeRegistration"`
	ControlPlane         *struct{}    `json:"controlPlane"`
	Discovery            struct {
		BootstrapToken struct {
			APIServerEndpoint string   `json:"apiServerEndpoint"`
			Token             string   `json:"token"`
			CACertHashes      []string `json:"caCertHashes"`
		} `json:"bootstrapToken"`
	} `json:"discovery"`
}

type registration struct {
	Name             string         `json:"name"`
	Taints           []corev1.Taint `json:"taints"`
	KubeletExtraArgs []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"kubeletExtraArgs"`
}

// Read interprets the cloud-init of Cluster API's kubeadm bootstrap provider. It runs none of its commands.
func Read(userData []byte, host Host) (*Plan, error) {
	files, err := writtenFiles(userData, host)
	if err != nil {
		return nil, err
	}
	config := cmp.Or(files[initFile], files[joinFile])
	if config == "" {
		return nil, fmt.Errorf("the user data writes neither %s nor %s", initFile, joinFile)
	}
	plan := &Plan{}
	var endpoint string
	for _, text := range documentSeparator.Split(config, -1) {
		var d document
		if err := yaml.Unmarshal([]byte(text), &d); err != nil {
			return nil, fmt.Errorf("read kubeadm's configuration, which must be for Kubernetes 1.31 or later: %w", err)
		}
		switch d.Kind {
		case "ClusterConfiguration":
			plan.ClusterConfiguration, endpoint = text, d.ControlPlaneEndpoint
		case "InitConfiguration":
			plan.Node, err = d.NodeRegistration.node(host, true)
		case "JoinConfiguration":
			discovery := d.Discovery.BootstrapToken
			plan.Token, plan.CAHashes, endpoint = discovery.Token, discovery.CACertHashes, discovery.APIServerEndpoint
			plan.Node, err = d.NodeRegistration.node(host, d.ControlPlane != nil)
		}
		if err != nil {
			return nil, err
		}
	}
	if plan.Port, err = loopbackPort(endpoint); err != nil || !plan.Node.ControlPlane {
		return plan, err
	}
	read := func(name string) []byte { return []byte(files[path.Join(certificatesDir, name)]) }
	plan.CACert, plan.CAKey, plan.SigningKey = read("ca.crt"), read("ca.key"), read("sa.key")
	if len(plan.CACert) == 0 || len(plan.CAKey) == 0 || len(plan.SigningKey) == 0 {
		return nil, errors.New("the user data of a control plane must write ca.crt, ca.key and sa.key to " + certificatesDir)
	}
	return plan, nil
}

func writtenFiles(userData []byte, host Host) (map[string]string, error) {
	metaData := map[string]string{"uuid": host.UID, "name": host.Name, "local_hostname": host.Name}
	rendered := metaDataReference.ReplaceAllStringFunc(string(userData), func(reference string) string {
		return cmp.Or(metaData[metaDataReference.FindStringSubmatch(reference)[1]], reference)
	})
	var config cloudConfig
	if err := yaml.Unmarshal([]byte(rendered), &config); err != nil {
		return nil, errors.New("the user data is not a cloud-config") // The parser's error could quote a key.
	}
	files := map[string]string{}
	for _, file := range config.WriteFiles {
		files[file.Path] = file.Content
	}
	return files, nil
}

func (r registration) node(host Host, controlPlane bool) (Node, error) {
	node := Node{Name: cmp.Or(r.Name, host.Name), ControlPlane: controlPlane, Taints: r.Taints}
	node.Labels = labels.Set{corev1.LabelHostname: node.Name}
	for _, arg := range r.KubeletExtraArgs {
		switch arg.Name {
		case "node-labels":
			extra, err := labels.ConvertSelectorToLabelsMap(arg.Value)
			if err != nil {
				return Node{}, fmt.Errorf("the kubelet's node-labels: %w", err)
			}
			node.Labels = labels.Merge(node.Labels, extra)
		case "provider-id":
			node.ProviderID = arg.Value
		}
	}
	if controlPlane {
		node.Labels[controlPlaneRole] = ""
		if r.Taints == nil {
			node.Taints = []corev1.Taint{{Key: controlPlaneRole, Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	return node, nil
}

func loopbackPort(endpoint string) (int, error) {
	host, text, _ := net.SplitHostPort(endpoint) // Without a port, both are empty.
	port, err := strconv.ParseUint(text, 10, 16)
	if host != loopback || err != nil || port == 0 {
		return 0, fmt.Errorf("the cluster's endpoint is %q, and a simulated host reaches only ports of %s", endpoint, loopback)
	}
	return int(port), nil
}
