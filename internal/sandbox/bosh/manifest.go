package bosh

import (
	"cmp"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

var (
	countOrPercent = regexp.MustCompile(`^(\d+)%$|^([-+]?\d+)$`)
	watchTime      = regexp.MustCompile(`^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$`)
)

type manifest struct {
	Releases  []releaseSpec  `yaml:"releases"`
	Stemcells []stemcellSpec `yaml:"stemcells"`
	Update    *updateSpec    `yaml:"update"`
	Groups    []groupSpec    `yaml:"instance_groups"`
	Variables []variableSpec `yaml:"variables"`
}

type releaseSpec struct {
	Name    string `yaml:"name"`
	Version text   `yaml:"version"`
}

type stemcellSpec struct {
	Alias   string `yaml:"alias"`
	Name    string `yaml:"name"`
	OS      string `yaml:"os"`
	Version text   `yaml:"version"`
}

type groupSpec struct {
	Name        string        `yaml:"name"`
	Instances   *int          `yaml:"instances"`
	Lifecycle   string        `yaml:"lifecycle"`
	AZs         []string      `yaml:"azs"`
	Networks    []networkSpec `yaml:"networks"`
	Stemcell    string        `yaml:"stemcell"`
	VMType      string        `yaml:"vm_type"`
	VMResources *vmResources  `yaml:"vm_resources"`
	Extensions  []string      `yaml:"vm_extensions"`
	Disk        *int          `yaml:"persistent_disk"`
	DiskType    string        `yaml:"persistent_disk_type"`
	Update      updateSpec    `yaml:"update"`
	Jobs        []jobSpec     `yaml:"jobs"`
}

type networkSpec struct {
	Name      string    `yaml:"name"`
	StaticIPs oneOrMany `yaml:"static_ips"`
	Default   []string  `yaml:"default"`
}

type jobSpec struct {
	Name       string               `yaml:"name"`
	Release    string               `yaml:"release"`
	Properties map[string]yaml.Node `yaml:"properties"`
	Provides   map[string]linkSpec  `yaml:"provides"`
	Consumes   map[string]linkSpec  `yaml:"consumes"`
}

func (j jobSpec) broken() bool {
	flag := j.Properties["broken"]
	return flag.Tag == "!!bool" && flag.Value == "true"
}

type updateSpec struct {
	Canaries        text   `yaml:"canaries"`
	MaxInFlight     text   `yaml:"max_in_flight"`
	CanaryWatchTime text   `yaml:"canary_watch_time"`
	UpdateWatchTime text   `yaml:"update_watch_time"`
	VMStrategy      string `yaml:"vm_strategy"`
	Serial          bool   `yaml:"serial"`
}

// manifestName makes the only checks that come before the task.
func manifestName(source string) (string, error) {
	var header named
	root, isMap, err := parseYAML(source)
	switch {
	case source == "":
		return "", fail(codeBadManifest, "Manifest should not be empty")
	case err != nil:
		return "", fail(codeBadManifest, "Incorrect YAML structure of the uploaded manifest: %v", err)
	case !isMap:
		return "", fail(codeBadManifest, "Manifest should be a hash")
	case root.Decode(&header) != nil || header.Name == "":
		return "", fail(codeMissingField, "Deployment manifest must have a 'name' key")
	}
	return header.Name, nil
}

// over fills the gaps of a group's update block from the deployment's.
func (u updateSpec) over(base updateSpec) updateSpec {
	return updateSpec{
		Canaries:        cmp.Or(u.Canaries, base.Canaries),
		MaxInFlight:     cmp.Or(u.MaxInFlight, base.MaxInFlight),
		CanaryWatchTime: cmp.Or(u.CanaryWatchTime, base.CanaryWatchTime),
		UpdateWatchTime: cmp.Or(u.UpdateWatchTime, base.UpdateWatchTime),
		VMStrategy:      cmp.Or(u.VMStrategy, base.VMStrategy),
	}
}

func (u updateSpec) check() error {
	if u.VMStrategy != "" && u.VMStrategy != "delete-create" && u.VMStrategy != "create-swap-delete" {
		return fail(codeInvalidValue, "Invalid vm_strategy '%s', valid strategies are: create-swap-delete, delete-create", u.VMStrategy)
	}
	return cmp.Or(
		checkCount("canaries", u.Canaries), checkCount("max_in_flight", u.MaxInFlight),
		checkWatchTime("canary_watch_time", u.CanaryWatchTime), checkWatchTime("update_watch_time", u.UpdateWatchTime),
	)
}

func (u updateSpec) canaries(instances int) int {
	match := countOrPercent.FindStringSubmatch(string(u.Canaries))
	if percent, err := strconv.Atoi(match[1]); err == nil {
		return percent * instances / 100
	}
	count, _ := strconv.Atoi(match[2])
	return count
}

func checkCount(property string, value text) error {
	switch {
	case value == "":
		return missing(property)
	case !countOrPercent.MatchString(string(value)):
		return fail(codeGeneric, "cannot be calculated")
	}
	return nil
}

func checkWatchTime(property string, value text) error {
	if value == "" {
		return missing(property)
	}
	match := watchTime.FindStringSubmatch(string(value))
	if match == nil {
		return fail(codeWatchTime, "Watch time should be an integer or a range of two integers")
	}
	least, _ := strconv.Atoi(match[1])
	if most, err := strconv.Atoi(match[2]); err == nil && least > most {
		return fail(codeWatchTime, "Min watch time cannot be greater than max watch time")
	}
	return nil
}
