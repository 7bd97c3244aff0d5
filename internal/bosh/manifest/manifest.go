package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
)

const (
	stemcellAlias          = "stemcell"
	defaultMinReadySeconds = 5
	defaultMaxReadySeconds = 300
)

type document struct {
	Name      string     `json:"name"`
	Releases  []release  `json:"releases"`
	Stemcells []stemcell `json:"stemcells"`
	Groups    []group    `json:"instance_groups"`
	Update    update     `json:"update"`
	Variables []variable `json:"variables,omitempty"`
}

type stemcell struct {
	Alias   string `json:"alias"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

type group struct {
	Name           string       `json:"name"`
	Instances      int32        `json:"instances"`
	AZs            []string     `json:"azs"`
	Stemcell       string       `json:"stemcell"`
	Networks       []attachment `json:"networks"`
	Extensions     []string     `json:"vm_extensions,omitempty"`
	Resources      resources    `json:"vm_resources"`
	PersistentDisk int64        `json:"persistent_disk,omitempty"`
	Jobs           []job        `json:"jobs"`
}

type attachment struct {
	Name      string   `json:"name"`
	StaticIPs []string `json:"static_ips,omitempty"`
}

type resources struct {
	CPU           int64 `json:"cpu"`
	RAM           int64 `json:"ram"`
	EphemeralDisk int64 `json:"ephemeral_disk_size"`
}

type update struct {
	Canaries    int32              `json:"canaries"`
	MaxInFlight intstr.IntOrString `json:"max_in_flight"`
	CanaryWatch string             `json:"canary_watch_time"`
	UpdateWatch string             `json:"update_watch_time"`
	Serial      bool               `json:"serial"`
	VMStrategy  bosh.VMStrategy    `json:"vm_strategy"`
}

// Manifest is what a deploy takes.
type Manifest struct {
	Text string
	// Configs has the content of each cloud config that it uses.
	Configs []string
}

// Build returns a Deployment's manifest. Its error is a MissingError, or says what is invalid.
func (n Namespace) Build(d *bosh.Deployment) (Manifest, error) {
	if missing := slices.DeleteFunc(n.Uses(d), func(ref string) bool { return n.Find(ref) != nil }); len(missing) > 0 {
		return Manifest{}, MissingError(missing)
	}
	configs, err := n.configs(d)
	if err != nil {
		return Manifest{}, err
	}
	vms, err := n.group(d)
	if err != nil {
		return Manifest{}, err
	}
	image := n.BaseImages[d.Spec.BaseImage].Spec
	built := document{Name: vms.Name, Stemcells: []stemcell{{stemcellAlias, image.BaseImageName, image.Version}}, Update: newUpdate(d.Spec.UpdateStrategy)}
	if vms.Jobs, built.Releases, err = n.jobs(d); err != nil {
		return Manifest{}, err
	}
	if built.Variables, err = variables(d.Spec.Variables); err != nil {
		return Manifest{}, err
	}
	built.Groups = []group{vms}
	text, err := encode(built)
	return Manifest{Text: text, Configs: configs}, err
}

func (n Namespace) configs(d *bosh.Deployment) (contents []string, err error) {
	for _, ref := range n.Uses(d) {
		var config Config
		switch kind, name, _ := strings.Cut(ref, "/"); kind {
		case KindAZ:
			config, err = AZConfig(n.AZs[name], nil)
		case KindExtension:
			config, err = ExtensionConfig(n.Extensions[name], nil)
		case KindNetwork:
			config, err = NetworkConfig(n.Networks[name], nil)
		default:
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ref, err)
		}
		contents = append(contents, config.Content)
	}
	return contents, nil
}

func (n Namespace) group(d *bosh.Deployment) (group, error) {
	network, err := newNetwork(n.Networks[d.Spec.Network])
	if err == nil {
		err = network.checkPlacement(d)
	}
	if err != nil {
		return group{}, err
	}
	g := group{
		Name: Name(KindDeployment, d.Namespace, d.Name), Instances: d.Spec.Replicas, Stemcell: stemcellAlias,
		Networks: []attachment{{network.Name, d.Spec.StaticIPs}},
	}
	for _, az := range d.Spec.AZs {
		g.AZs = append(g.AZs, Name(KindAZ, d.Namespace, az))
	}
	for _, extension := range d.Spec.Extensions {
		g.Extensions = append(g.Extensions, Name(KindExtension, d.Namespace, extension))
	}
	for _, container := range d.Spec.Containers {
		g.Resources.CPU += int64(container.Resources.CPU)
		g.Resources.RAM += int64(container.Resources.RAM)
		g.Resources.EphemeralDisk += int64(container.Resources.EphemeralDiskSize)
		g.PersistentDisk += int64(container.Resources.PersistentDiskSize)
	}
	if g.Resources.CPU == 0 || g.Resources.RAM == 0 || g.Resources.EphemeralDisk == 0 {
		return group{}, errors.New("spec.containers: their resources must add up to some cpu, some ram and some ephemeralDiskSize")
	}
	return g, nil
}

func newUpdate(strategy bosh.UpdateStrategy) update {
	longest := cmp.Or(strategy.MaxReadySeconds, strategy.MinReadySeconds, defaultMaxReadySeconds)
	shortest := cmp.Or(strategy.MinReadySeconds, min(defaultMinReadySeconds, longest))
	watch := strconv.Itoa(int(shortest) * 1000)
	if longest != shortest {
		watch += "-" + strconv.Itoa(int(longest)*1000)
	}
	inFlight := intstr.FromInt32(cmp.Or(strategy.MaxUnavailableReplicas, 1))
	if strategy.MaxUnavailablePercent > 0 {
		inFlight = intstr.FromString(fmt.Sprint(strategy.MaxUnavailablePercent, "%"))
	}
	return update{Canaries: strategy.Canaries, MaxInFlight: inFlight, CanaryWatch: watch, UpdateWatch: watch, VMStrategy: cmp.Or(strategy.Type, "delete-create")}
}
